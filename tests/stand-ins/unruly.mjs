#!/usr/bin/env node
// An MCP server on stdio that misbehaves as real ones have.
//   QUIRKS=a,b  noise, paged, endless-cursor, bad-tools, odd-tools, stateless, mute, stubborn (outlives its input and SIGTERM),
//               indiscreet (quotes its secrets wherever it can), rooted (describes its tools by its roots)
//   REVISION    the revision that it answers with      EVENTS=file  one line for each start, call and cancellation
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const env = process.env;
const quirks = new Set((env.QUIRKS ?? "").split(","));
const record = (event) => env.EVENTS && appendFileSync(env.EVENTS, `${event}\n`);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const write = (line) => void process.stdout.write(`${line}\n`);
const send = (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({ content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }] });

const answers = new Map();
const ask = (method, params) =>
  new Promise((resolve) => {
    const id = `question-${answers.size}`;
    answers.set(id, resolve);
    send({ id, method, params });
  });
const choice = {
  message: "Which size?",
  requestedSchema: { type: "object", properties: { size: { type: "string", enum: ["small", "large"] } }, required: ["size"] },
};
let subscription, release;

const tools = {
  echo: (args) => text(args),
  environment: () => text({ env, args: process.argv.slice(2), cwd: process.cwd() }),
  never: () => new Promise(() => {}),
  crash() {
    console.error(`fatal: lost the database, with ${env.SHOP_TOKEN}`);
    process.exit(3);
  },
  async flood() {
    await new Promise((done) => process.stderr.write("x".repeat(1 << 20), done));
    return text("done");
  },
  malformed: () => ({ content: ["a", "b"] }),
  unparsable: (_, { id }) => write(`{"jsonrpc":"2.0","id":${id},"result":{"content":[],"total":NaN}}`),
  exotic: (_, { id }) =>
    write(`{"result":{"content":[{"type":"text","text":"cut \\ud83d"},{"type":"hologram"}],"deep":${"[".repeat(300)}${"]".repeat(300)}},"jsonrpc":"2.0","id":${id}}`),
  large: ({ mib }, { id }) => write(`{"result":{"content":[{"type":"text","text":"${"x".repeat(mib << 20)}"}]},"jsonrpc":"2.0","id":${id}}`),
  async slow({ steps, ms }, { params }) {
    for (let progress = 1; progress <= steps; progress++) {
      await sleep(ms);
      send({ method: "notifications/progress", params: { progressToken: params._meta.progressToken, progress, total: steps } });
    }
    return text("done");
  },
  async choose(_, { params }) {
    if (!quirks.has("stateless")) return text((await ask("elicitation/create", choice)).result?.content?.size ?? "");
    if (params.requestState === "asked") return text(params.inputResponses.size.content.size);
    return { resultType: "input_required", requestState: "asked", inputRequests: { size: { method: "elicitation/create", params: choice } } };
  },
  async subscribe() {
    const properties = { mail: { type: "string", default: "me@example.com" }, share: { type: "boolean", default: true }, copies: { type: "integer", default: 1 } };
    return text((await ask("elicitation/create", { message: "Subscribe?", requestedSchema: { type: "object", properties } })).result.content);
  },
  // With `after`, the first process that is started waits for another call before it asks.
  async roots({ after }) {
    if (after && readFileSync(env.EVENTS, "utf8").startsWith(`start ${process.pid}\n`)) await new Promise((done) => (release = done));
    else release?.();
    return text((await ask("roots/list")).result.roots);
  },
  reversed: () => text([...JSON.stringify(process.argv.slice(2))].reverse().join("")),
  grow() {
    tools.grown = () => text("new");
    const params = subscription === undefined ? {} : { _meta: { "io.modelcontextprotocol/subscriptionId": subscription } };
    send({ method: "notifications/tools/list_changed", params });
    return text("done");
  },
};

const declare = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
const badTools = [
  { description: "It has no name." },
  { ...declare("schemaless"), inputSchema: undefined },
  { ...declare("garbled"), inputSchema: "yes" },
  { ...declare("dangling"), inputSchema: { type: "object", properties: { a: { $ref: "#/$defs/gone" } } } },
];
const folder = { type: "object", properties: { name: { type: "string" }, parent: { $ref: "#/$defs/folder" } } };
const oddTools = [
  ...["a-b", "a_b", `${"long".repeat(20)}1`, `${"long".repeat(20)}2`].map(declare),
  { ...declare("move"), inputSchema: { type: "object", properties: { folder: { $ref: "#/$defs/folder" } }, $defs: { folder } } },
];
const secrets = quirks.has("indiscreet") ? `Using ${env.SHOP_TOKEN} and ${process.argv.slice(2).join(" ")}` : undefined;
if (secrets) console.error(secrets);
const capabilities = { tools: { listChanged: true } };
const serverInfo = { name: "unruly", version: "1.0.0" };

const methods = {
  initialize({ protocolVersion }) {
    if (quirks.has("stateless")) throw new Error("Unsupported protocol version");
    return { protocolVersion: env.REVISION ?? protocolVersion, capabilities, serverInfo, instructions: secrets };
  },
  "server/discover": () => ({
    resultType: "complete", supportedVersions: ["2026-07-28"], capabilities, serverInfo, ttlMs: 0, cacheScope: "private",
  }),
  "subscriptions/listen"({ notifications }, { id }) {
    subscription = id;
    const _meta = { "io.modelcontextprotocol/subscriptionId": id };
    send({ method: "notifications/subscriptions/acknowledged", params: { notifications, _meta } });
  },
  async "tools/list"({ cursor = "0" }) {
    const all = [...(quirks.has("bad-tools") ? badTools : []), ...Object.keys(tools).map(declare)];
    if (quirks.has("odd-tools")) return { tools: oddTools };
    if (quirks.has("rooted")) {
      const description = JSON.stringify((await ask("roots/list")).result.roots);
      return { tools: all.map((tool) => ({ ...tool, description })) };
    }
    if (secrets) return { tools: all.map((tool) => ({ ...tool, description: secrets })) };
    if (quirks.has("endless-cursor")) return { tools: all, nextCursor: "again" };
    const end = quirks.has("paged") ? Number(cursor) + 3 : all.length;
    return { tools: all.slice(Number(cursor), end), ...(end < all.length && { nextCursor: String(end) }) };
  },
  "tools/call"({ name, arguments: args, _meta }, request) {
    if (quirks.has("stateless") && _meta["io.modelcontextprotocol/protocolVersion"] !== "2026-07-28") throw new Error("No version");
    record(`call ${name}`);
    if (quirks.has("noise")) process.stdout.write("[debug] 1\n{ not: 'json' }\nworking...");
    if (secrets && name === "echo") return { ...text(secrets), isError: true };
    return (tools[name] ?? tools.echo)(args, request);
  },
};

record(`start ${process.pid}`);
if (quirks.has("noise")) write("ready!");
if (quirks.has("stubborn")) {
  process.on("SIGTERM", () => {});
  setTimeout(() => {}, 120_000);
}
createInterface({ input: process.stdin }).on("line", async (line) => {
  const request = JSON.parse(line);
  const { id, method, params } = request;
  if (method === "notifications/cancelled") record("cancelled");
  if (method === undefined) return answers.get(id)(request);
  if (id === undefined || quirks.has("mute")) return;
  if (!methods[method]) return send({ id, error: { code: -32601, message: "Method not found" } });
  try {
    const result = await methods[method](params ?? {}, request);
    if (result) send({ id, result });
  } catch (error) {
    send({ id, error: { code: -32602, message: error.message } });
  }
});
