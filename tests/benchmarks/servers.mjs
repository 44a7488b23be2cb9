#!/usr/bin/env node
// One server with 50 tools against 20 servers with 1,000: the first prompt, a script's first call, and a search.
//   READBACK_CLI=BINARY servers.mjs
import { execFile } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { startServices } from "../stand-ins/services.mjs";
import { makeHome, trackerPath } from "./home.mjs";
import { median, program } from "./measure.mjs";

const RUNS = 7;
const TOOLS_EACH = 50;
const TRACKERS_OWN_TOOLS = 9;

const services = await startServices();
const readback = async ({ cwd, env }, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;

function homeWith(count) {
  const home = makeHome(services.url);
  const entry = { command: process.execPath, args: [trackerPath], env: { EXTRA_TOOLS: TOOLS_EACH - TRACKERS_OWN_TOOLS } };
  const mcpServers = Object.fromEntries(Array.from({ length: count }, (_, n) => [`tracker${n + 1}`, entry]));
  writeFileSync(join(home.dir, "mcp.json"), JSON.stringify({ mcpServers }));
  return { ...home, count };
}

/** The time of the whole process, and the script's value. */
async function script(home, code) {
  writeFileSync(join(home.cwd, "timed.js"), code);
  const began = performance.now();
  const { value } = JSON.parse(await readback(home, "script", "timed.js", "--json"));
  return { ms: performance.now() - began, value };
}

async function firstPrompt(home) {
  const began = performance.now();
  await readback(home, "chat", "--model", "rig/scripted", "Go.");
  return services.seen.chats.at(-1).at - began;
}

async function connectAll(home) {
  const began = performance.now();
  const tools = JSON.parse(await readback(home, "mcp", "list", "--json")).flatMap((server) => server.tools);
  if (tools.length !== home.count * TOOLS_EACH) throw new Error(`${home.count} servers listed ${tools.length} tools`);
  return performance.now() - began;
}

const searches = (before, count) => async (home) => {
  const search = (n) => `if (!(await searchTools("build report ${n} from the history")).length) throw new Error("no hit");`;
  const timed = Array.from({ length: count }, (_, n) => search(n)).join("\n");
  return (await script(home, `${before ? search(0) : ""} const began = Date.now(); ${timed} return Date.now() - began;`)).value / count;
};

// In this order: the first finds no list remembered, and the second leaves them all.
const measures = {
  "start to first prompt, lists unknown": (home) => {
    rmSync(join(home.dir, "cache/servers"), { recursive: true, force: true });
    return firstPrompt(home);
  },
  "connect to all and list their tools": connectAll,
  "start to first prompt, lists remembered": firstPrompt,
  "a script with one call, whole process": async (home) =>
    (await script(home, `await tools.mcp__tracker${home.count}__echo({ n: 1 })`)).ms,
  "a process's first search": searches(false, 1),
  "each later search": searches(true, 40),
};

const homes = [1, 20].map(homeWith);
try {
  console.log(`Medians of ${RUNS}, in ms`.padEnd(42), "1 server".padStart(10), "20 servers".padStart(11));
  for (const [label, measure] of Object.entries(measures)) {
    const samples = homes.map(() => []);
    for (let run = 0; run < RUNS; run++) {
      for (const [at, home] of homes.entries()) {
        samples[at].push(await measure(home));
        // The last run's servers are still ending.
        await sleep(200);
      }
    }
    console.log(label.padEnd(41), ...samples.map((times) => median(times).toFixed(1).padStart(11)));
  }
} finally {
  services.stop();
  homes.forEach(({ dir }) => rmSync(dir, { recursive: true, force: true }));
}
