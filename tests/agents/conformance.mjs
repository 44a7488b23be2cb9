// Runs the conformance suite's server scenarios against `readback mcp serve`. The suite speaks only HTTP, so a bridge
// on loopback passes each message on as it is. The other scenarios need the suite's own tools, resources or prompts.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const SCENARIOS = ["server-initialize", "ping", "tools-list"];
const suite = fileURLToPath(new URL("../conformance.mjs", import.meta.url));
const [sessions, servers] = [new Map(), []];

async function open() {
  const server = new StdioClientTransport({ command: process.argv[2], args: ["mcp", "serve"], env: process.env });
  const http = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, http),
  });
  http.onmessage = (message) => server.send(message);
  server.onmessage = (message) => http.send(message);
  servers.push(server);
  await server.start();
  return http;
}

const bridge = createServer(async (request, response) =>
  (sessions.get(request.headers["mcp-session-id"]) ?? (await open())).handleRequest(request, response));
await new Promise((listening) => bridge.listen(0, "127.0.0.1", listening));
const url = `http://127.0.0.1:${bridge.address().port}/mcp`;
try {
  for (const scenario of SCENARIOS) {
    const { stdout } = await promisify(execFile)(process.execPath, [suite, "server", "--url", url, "--scenario", scenario]);
    console.log(scenario, /Passed: .*/.exec(stdout)[0]);
  }
} finally {
  await Promise.all(servers.map((server) => server.close()));
  bridge.close().closeAllConnections();
}
