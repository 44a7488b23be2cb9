#!/usr/bin/env node
// Times a batch and all that follows it, as whole commands, at a usual size and at ten times that. The readers are
// stand-ins, so the time is ours. READBACK_CLI names the program, if it is not the release build.
import { execFile } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { startServices } from "../stand-ins/services.mjs";
import { makeHome } from "./home.mjs";
import { program } from "./measure.mjs";

const size = Number(process.argv[2] ?? 2000);
const fields = { total: "number", due: "date", carrier: "text" };
const extractor = "cloudflare-workers-ai/clairic";
const files = {
  "fields.json": JSON.stringify(fields),
  "tone.json": JSON.stringify({ type: "choice", instructions: "Tone?", criteria: { calm: "Calm", cross: "Cross" } }),
  "read.js": `const lines = (await tools.read({ path: "notes.jsonl" })).trim().split("\\n");
    const read = (line) => extract(JSON.parse(line).text, ${JSON.stringify(fields)}, { model: "${extractor}" });
    return (await Promise.all(lines.map(read))).map(({ values }) => values);`,
};
const note = (id) => ({
  id,
  text: `Order #B-${id} confirmed\nOrder total $42.10\nArrives Nov 2, 2026\nCarrier: maybe UPS`,
  expected: { total: 42.1, due: "2026-11-02", carrier: "UPS" },
});

const table = {};
for (const notes of [size, size * 10]) {
  const services = await startServices();
  const { dir, cwd, env } = makeHome(services.url);
  files["notes.jsonl"] = Array.from({ length: notes }, (_, id) => JSON.stringify(note(id))).join("\n");
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);

  async function time(label, command) {
    const began = performance.now();
    const { stdout } = await promisify(execFile)(program, command.split(" "), { cwd, env, maxBuffer: 1 << 30 });
    (table[label] ??= {})[`ms for ${notes}`] = Math.round(performance.now() - began);
    return stdout;
  }

  const script = await time("extract from a script", "script read.js --workspace . --allow-hosted . --json");
  const { run } = JSON.parse(script);
  const [{ id }] = JSON.parse(await time("review list", "review list --json"));
  await time("review correct", `review correct ${id} DHL`);
  await time("replay", `replay ${run} --json`);
  await time("trace", `trace ${run} --json`);
  await time("extract again", `extract notes.jsonl --fields fields.json --reader ${extractor} --json`);
  await time("extract", `extract notes.jsonl --fields fields.json --reader ${extractor} --fresh --json`);
  const [batch] = JSON.parse(await time("runs", "runs --json"));
  for (const format of ["csv", "xlsx"]) await time(`export ${format}`, `export ${batch.id} --output out.${format}`);
  await time("classify", "classify notes.jsonl --question tone.json --reader cloudflare-workers-ai/typesafe/jev --json");
  await time("eval", `eval notes.jsonl --fields fields.json --reader ${extractor} --json`);
  services.stop();
  rmSync(dir, { recursive: true });
}
console.table(table);
