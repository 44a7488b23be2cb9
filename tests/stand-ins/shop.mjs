#!/usr/bin/env node
// An MCP server on stdio whose answers a script can dictate, for tests of the script API.
import { createInterface } from "node:readline";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const text = (body) => ({ content: [{ type: "text", text: body }] });
const tool = (description, properties, run, readOnlyHint = true) => ({
  description,
  inputSchema: { type: "object", properties },
  annotations: { readOnlyHint },
  run,
});

const tools = {
  list_orders: tool("List the shop's orders.", {}, () => text('{"orders":[{"id":9007199254740993,"buyer":"Kim"}]}')),
  // It cuts the arguments from the request's text, since parsing them would round long integers.
  get_order: tool("Give back the arguments as they arrived.", { id: { type: "integer" } }, (_, request) =>
    text(/"arguments":(\{[^}]*\})/.exec(request)[1]),
  ),
  reply: tool("Answer with the result given.", { result: { type: "object" } }, ({ result }) => result),
  photo: tool("Show the product.", {}, () => ({ content: [{ type: "image", data: PIXEL, mimeType: "image/png" }] })),
  hang: tool("Never answer.", {}, () => undefined),
  "send-note": tool("Send a note to a buyer.", { note: { type: "string" } }, () => text("sent"), false),
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "shop", version: "1.0.0" },
    instructions: "Orders and buyers.",
  }),
  "tools/list": () => ({ tools: Object.entries(tools).map(([name, tool]) => ({ name, ...tool })) }),
  "tools/call": ({ name, arguments: args }, request) => tools[name].run(args, request),
};

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
createInterface({ input: process.stdin }).on("line", (request) => {
  const { id, method, params } = JSON.parse(request);
  if (id === undefined) return;
  if (!methods[method]) return send({ id, error: { code: -32601, message: "Method not found" } });
  const result = methods[method](params, request);
  if (result) send({ id, result });
});
