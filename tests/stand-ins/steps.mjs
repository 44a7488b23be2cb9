#!/usr/bin/env node
// An MCP server that logs its calls to LOG. `step {n: 2}` answers only after it has been cancelled.
// `meet` answers once two calls of it are open together, and `picture` gives an image.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const log = (line) => appendFileSync(process.env.LOG, `${line}\n`);
const send = (id, result) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);
const text = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, readOnlyHint) => ({
  name,
  inputSchema: { type: "object", properties: { n: { type: "integer" } } },
  annotations: { readOnlyHint },
});

const meeting = [];
const tools = {
  step: (id, { n }) => {
    log(`step ${n}`);
    if (n !== 2) send(id, text(`step ${n} done`));
  },
  meet: (id, { n }) => {
    meeting.unshift(() => send(id, text(`met ${n}`)));
    if (meeting.length === 2) meeting.splice(0).forEach((answer) => answer());
  },
  picture: (id) => send(id, { content: [{ type: "image", mimeType: "image/png", data: "iVBORw0KGgo=" }] }),
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    send(id, {
      protocolVersion: "2025-11-25",
      capabilities: { tools: {} },
      serverInfo: { name: "steps", version: "1" },
    });
  } else if (method === "tools/list") {
    send(id, { tools: [tool("step", false), tool("meet", true), tool("picture", true)] });
  } else if (method === "tools/call") {
    tools[params.name](id, params.arguments);
  } else if (method === "notifications/cancelled") {
    log("cancelled");
    send(params.requestId, text("late answer"));
  } else if (id !== undefined) {
    process.stdout.write(
      `${JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32601, message: "No such method" } })}\n`,
    );
  }
});
