#!/usr/bin/env node
// An MCP server on streamable HTTP, with its own authorization server. It prints its port (or takes it), and ends with its input.
//   /mcp: open    /keyed: wants a fixed token    /guarded: wants OAuth    /stateless: 2026-07-28 only    /old: legacy SSE
//   GET /events lists what happened. /expire ends every access token; a refresh token works once.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

const events = [];
const sessions = new Set();
/** Each maps to its scope. */
const [codes, accessTokens, refreshTokens] = [new Map(), new Map(), new Map()];
/** What to do with the answer to each question of ours. */
const questions = new Map();
const text = (value) => ({ content: [{ type: "text", text: value }] });
const toolNames = ["echo", "forget", "drop", "large", "throttled", "admin", "expire", "roots"];
const inputSchema = { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } };

function issueTokens(scope) {
  const tokens = { access_token: `access-${randomUUID()}`, refresh_token: `refresh-${randomUUID()}` };
  accessTokens.set(tokens.access_token, scope);
  refreshTokens.set(tokens.refresh_token, scope);
  return { ...tokens, token_type: "Bearer", expires_in: 3600, scope };
}

const server = createServer(async (request, response) => {
  const base = `http://${request.headers.host}`;
  const { pathname, searchParams } = new URL(request.url, base);
  const body = await readText(request);
  const form = new URLSearchParams(body);
  const reply = (status, value, headers) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));

  switch (pathname) {
    case "/events":
      return reply(200, events);
    case "/expire":
      return reply(200, accessTokens.clear());
    case "/moved":
      return reply(307, {}, { location: "/mcp" });
    case "/old":
      if (request.method !== "GET") return reply(405);
      return response.writeHead(200, { "content-type": "text/event-stream" }).write("event: endpoint\ndata: /messages\n\n");
    case "/resource":
      return reply(200, { resource: `${base}/guarded`, authorization_servers: [base], scopes_supported: ["read"] });
    case "/.well-known/oauth-authorization-server": {
      const paths = { authorization: "authorize", token: "token", registration: "register", revocation: "revoke" };
      const endpoints = Object.entries(paths).map(([name, path]) => [`${name}_endpoint`, `${base}/${path}`]);
      return reply(200, { issuer: base, ...Object.fromEntries(endpoints), code_challenge_methods_supported: ["S256"] });
    }
    case "/register":
      return reply(201, { ...JSON.parse(body), client_id: "registered" });
    case "/authorize": {
      const code = randomUUID();
      codes.set(code, searchParams.get("scope"));
      events.push(`authorize ${codes.get(code)}`);
      return reply(302, {}, { location: `${searchParams.get("redirect_uri")}?code=${code}&state=${searchParams.get("state")}` });
    }
    case "/token": {
      const [held, key] = form.has("code") ? [codes, form.get("code")] : [refreshTokens, form.get("refresh_token")];
      const scope = held.get(key);
      events.push(form.get("grant_type"));
      return held.delete(key) ? reply(200, issueTokens(scope)) : reply(400, { error: "invalid_grant" });
    }
    case "/revoke":
      events.push(`revoke ${refreshTokens.delete(form.get("token"))}`);
      return reply(200, {});
  }

  if (!["/mcp", "/keyed", "/guarded", "/stateless"].includes(pathname)) return reply(404);
  if (request.method !== "POST") return reply(405);
  const { id, method, params } = JSON.parse(body);
  const token = request.headers.authorization?.slice("Bearer ".length);
  if (pathname === "/keyed" && request.headers["x-api-key"]) return reply(401, { error: { message: "That key has lapsed" } });
  if (pathname === "/keyed" && token !== "open-sesame") return reply(401, { error: { message: `${token} is no key` } });
  if (pathname === "/guarded") {
    const challenge = (detail) => ({ "www-authenticate": `Bearer ${detail}resource_metadata="${base}/resource"` });
    if (!accessTokens.has(token)) return reply(401, {}, challenge(""));
    if (params?.name === "admin" && !accessTokens.get(token).includes("admin")) {
      return reply(403, {}, challenge('error="insufficient_scope", scope="admin", '));
    }
  }
  const answer = (result, headers) => reply(200, { jsonrpc: "2.0", id, result }, headers);
  const about = { capabilities: { tools: {} }, serverInfo: { name: "remote", version: "1.0.0" } };
  if (pathname === "/stateless") {
    if (!["server/discover", "tools/list", "tools/call"].includes(method)) {
      return reply(404, { jsonrpc: "2.0", id, error: { code: -32601, message: `No method ${method}` } });
    }
    if (request.headers["mcp-method"] !== method) return reply(400, { error: { code: -32020, message: "Header mismatch" } });
    if (method === "server/discover") {
      return answer({ resultType: "complete", supportedVersions: ["2026-07-28"], ttlMs: 0, cacheScope: "private", ...about });
    }
    if (method === "tools/call") return answer(text(`${request.headers["mcp-name"]} ${request.headers["mcp-param-region"]}`));
  } else if (method === "initialize") {
    const session = randomUUID();
    sessions.add(session);
    events.push("initialize");
    return answer({ protocolVersion: params.protocolVersion, ...about }, { "mcp-session-id": session });
  } else if (!sessions.has(request.headers["mcp-session-id"])) return reply(404);

  if (id === undefined) return reply(202);
  if (method === undefined) return reply(202) && questions.get(id)(JSON.parse(body).result);
  if (params?.name === "roots") {
    const [question, event] = [randomUUID(), (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`];
    questions.set(question, ({ roots }) => response.end(event({ id, result: text(JSON.stringify(roots)) })));
    return response.writeHead(200, { "content-type": "text/event-stream" }).write(event({ id: question, method: "roots/list" }));
  }
  if (method === "tools/list") return answer({ tools: toolNames.map((name) => ({ name, inputSchema, annotations: { readOnlyHint: true } })) });
  if (params.name === "throttled" && !events.includes("429")) return events.push("429") && reply(429, {}, { "retry-after": "0" });
  events.push(`call ${params.name}`);
  if (params.name === "forget") sessions.clear();
  if (params.name === "expire") accessTokens.clear();
  if (params.name === "drop") return request.socket.destroy();
  // The request's own text, so that a test sees its exact digits.
  const message = JSON.stringify({ jsonrpc: "2.0", id, result: text(params.name === "large" ? "x".repeat(params.arguments.mib << 20) : body) });
  if (params.arguments.stream) response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${message}\n\n`);
  else response.writeHead(200, { "content-type": "application/json" }).end(message);
});
server.listen(Number(process.argv[2] ?? 0), "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
