#!/usr/bin/env node
// How scripts scale: time per call, tool search among 1,000 tools, and how soon a runaway ends after its deadline.
// READBACK_CLI names the binary, if it is not the release build.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { makeHome } from "./home.mjs";
import { median, program } from "./measure.mjs";

/** The report of one script in a new home, with the whole process's time. */
function run(code, tracker = {}) {
  const home = makeHome("http://unused.invalid", { tracker });
  const began = performance.now();
  const { stdout } = spawnSync(program, ["script", "-", "--json"], { input: code, cwd: home.cwd, env: home.env });
  const wholeMs = performance.now() - began;
  rmSync(home.dir, { recursive: true });
  return { ...JSON.parse(stdout), wholeMs };
}

/** The median time of each step, in five scripts that first wait for the server. */
function time(steps, tracker) {
  const timed = steps.map((step) => `await ms(async () => { ${step} })`);
  const code = `await tools.mcp__linear__echo({ n: 0 });
    const ms = async (step) => { const began = Date.now(); await step(); return Date.now() - began; };
    return [${timed}];`;
  const reports = Array.from({ length: 5 }, () => run(code, tracker));
  const failed = reports.find((report) => !report.ok);
  if (failed) throw new Error(failed.error);
  return steps.map((_, at) => median(reports.map((report) => report.value[at])));
}

for (const calls of [1_000, 100_000]) {
  const [ms] = time([`await Promise.all(Array.from({ length: ${calls} }, (_, n) => tools.mcp__linear__echo({ n })))`]);
  console.log(`${calls} calls at once: ${ms} ms, ${((1000 * ms) / calls).toFixed(1)} µs a call`);
}

const search = (n) => `await api({ query: "build report " + ${n} + " from the history" })`;
const [first, later] = time([search(0), `for (let n = 1; n <= 100; n++) ${search("n")}`], { EXTRA_TOOLS: "1000" });
console.log(`Search among 1,000 tools: ${first} ms with the index to build, then ${later / 100} ms`);

const DEADLINE_MS = 500;
const runaways = readFileSync(new URL("../fixtures/endless-scripts.txt", import.meta.url), "utf8").trim().split("\n");
const overruns = runaways.map((code) => {
  const { error, wholeMs } = run(`// @options: {"timeout_ms": ${DEADLINE_MS}}\n${code}`);
  if (!error?.includes("timed out")) throw new Error(`${code}: ${error}`);
  return wholeMs - DEADLINE_MS;
});
console.log(`The slowest of ${runaways.length} runaways took ${Math.round(Math.max(...overruns))} ms past its deadline, start and exit included`);
