#!/usr/bin/env node
// A stand-in mail service: an MCP server on stdio whose messages are the files in the folder that it is given.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const folder = process.argv[2];
const tools = {
  search: () => JSON.stringify({ messages: readdirSync(folder).map((id) => ({ id })) }),
  read: ({ id }) => readFileSync(join(folder, id), "utf8"),
};
const declare = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
const methods = {
  initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "mail", version: "1.0.0" } }),
  "tools/list": () => ({ tools: Object.keys(tools).map(declare) }),
  "tools/call": ({ name, arguments: args }) => ({ content: [{ type: "text", text: tools[name](args) }] }),
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
