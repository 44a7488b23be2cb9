#!/usr/bin/env node
// What `readback mcp serve` adds to a call: the official SDK calls one tool directly, and then through each of ours.
//   READBACK_CLI=BINARY serve.mjs
import { readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { makeHome, trackerPath } from "./home.mjs";
import { median, program } from "./measure.mjs";

const [WARM_UP, CALLS, BATCH] = [20, 200, 100];
/** Between two calls, as an agent leaves. The script worker makes its next engine meanwhile. */
const PAUSE_MS = 10;
const { dir, env } = makeHome("http://unused.invalid");

async function connect(command, args) {
  const [client, transport] = [new Client({ name: "bench", version: "1" }), new StdioClientTransport({ command, args, env })];
  await client.connect(transport);
  return { client, pid: transport.pid };
}

/** Of the server's own process, without its script worker. */
function cpuMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

async function time({ client, pid }, label, request, { count = CALLS, pause = PAUSE_MS } = {}) {
  const times = [];
  let cpu;
  for (let n = -WARM_UP; n < count; n++) {
    if (n === 0) cpu = cpuMs(pid);
    if (pause) await sleep(pause);
    const began = performance.now();
    const result = await request(client, n);
    if (result.isError) throw new Error(result.content[0].text);
    if (n >= 0) times.push(performance.now() - began);
  }
  console.log(label.padEnd(44), median(times).toFixed(2).padStart(8), ((cpuMs(pid) - cpu) / count).toFixed(2).padStart(8));
  return median(times);
}

const script = (code) => (client, n) => client.callTool({ name: "codemode", arguments: { code: code(n) } });
const [tracker, readback] = await Promise.all([connect(process.execPath, [trackerPath]), connect(program, ["mcp", "serve"])]);
try {
  console.log(`The tool list is ${Buffer.byteLength(JSON.stringify(await readback.client.listTools()))} bytes.`);
  console.log("In ms".padEnd(44), "median".padStart(8), "CPU".padStart(8));
  const direct = await time(tracker, "the tool, directly", (client, n) => client.callTool({ name: "echo", arguments: { n } }));
  await time(readback, "ping: the wire alone", (client) => client.ping());
  await time(readback, "an empty script", script(() => "return 1"));
  const lone = script((n) => `return (await tools.mcp__linear__echo({ n: ${n} })).n`);
  const one = await time(readback, "a script with that one call", lone);
  await time(readback, "the same, with no pause between scripts", lone, { pause: 0 });
  const loop = `for (let n = 0; n < ${BATCH}; n++) await tools.mcp__linear__echo({ n })`;
  const many = await time(readback, `a script with ${BATCH} of them, in turn`, script(() => loop), { count: CALLS / 10 });
  console.log(`It adds ${(one - direct).toFixed(2)} ms to a lone call. In a script, a whole call takes ${(many / BATCH).toFixed(2)} ms.`);
} finally {
  await Promise.all([tracker.client.close(), readback.client.close()]);
  rmSync(dir, { recursive: true, force: true });
}
