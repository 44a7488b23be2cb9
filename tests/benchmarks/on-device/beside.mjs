#!/usr/bin/env node
// Times the on-device readers beside an older `readback`, as whole commands, on rows that were not tuned on. Linux only.
//
// usage: beside.mjs OLD_READBACK DATA_FOLDER [--rows 40] [--rounds 3] [--only REGEX] [--tuning]
//
// DATA_FOLDER is as for scripts/evaluate. --only matches the inputs' titles, and "numbers" for the value finders.
// READBACK_CLI names the program, if it is not the release build.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { childrenMs, median, program } from "../measure.mjs";
import { PUBLIC_SETS, rowsOf } from "./sets.mjs";

const MOST_FIELDS = 5;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: "string", default: "40" },
    rounds: { type: "string", default: "3" },
    only: { type: "string", default: "" },
    tuning: { type: "boolean", default: false },
  },
});
if (positionals.length !== 2) throw new Error("Name an older readback, and the folder with the public sets.");
const [old, data] = positionals.map((path) => resolve(path));
const scratch = mkdtempSync(join(tmpdir(), "readback-beside-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function save(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}
const newHome = () => mkdtempSync(join(scratch, "home-"));

function publicInput({ path: name, title, isTuned, flags = [] }) {
  const path = join(data, name);
  const isQuestion = existsSync(`${path}.question.json`);
  // An older program may have no OCR, and a set with fields in its rows is no batch.
  if (/scans/.test(name) || !(isQuestion || existsSync(`${path}.fields.json`))) return [];
  const rows = rowsOf(path, (row) => isTuned(row) === options.tuning).slice(0, Number(options.rows));
  const lines = rows.map(({ text }, id) => JSON.stringify({ id, text })).join("\n");
  const inputs = rows[0].file ? rows.map(({ file }) => file) : [save(`${title}.jsonl`, lines)];
  if (isQuestion) return { title, rows, command: ["classify", ...inputs, "--question", `${path}.question.json`] };
  const all = Object.entries(JSON.parse(readFileSync(`${path}.fields.json`, "utf8")));
  const fields = Object.fromEntries(all.filter(([, spec]) => spec.type !== "table").slice(0, MOST_FIELDS));
  const locale = rows[0].locale ? ["--locale", rows[0].locale] : flags;
  return { title, rows, command: ["extract", ...inputs, "--fields", save(`${title}.json`, JSON.stringify(fields)), ...locale] };
}

/** Each mail has fields of its own, so a script reads them. */
function longMail() {
  const path = join(import.meta.dirname, "notes", options.tuning ? "tuning" : "held-out", "long_mail");
  const rows = rowsOf(path, () => true).filter(({ text }) => text).slice(0, Number(options.rows));
  const read = "({ text, fields, referenceDate }) => extract(text, fields, { referenceDate })";
  const code = `return Promise.all(${JSON.stringify(rows)}.map(${read}))`;
  return { title: "Long mail (model-written)", rows, command: ["script", save("mail.js", code)] };
}

/** The time that a command takes for each row, and each value or label that it gives. */
function run(readback, { command, rows }, home, variables = {}) {
  const env = { ...process.env, READBACK_HOME: home, ...variables };
  const [start, cpuStart] = [performance.now(), childrenMs()];
  const { stdout, stderr } = spawnSync(readback, [...command, "--json"], { env, encoding: "utf8", maxBuffer: 1 << 28 });
  const [ms, cpu] = [performance.now() - start, childrenMs() - cpuStart].map((whole) => whole / rows.length);
  const lines = stdout?.trim() ? stdout.trim().split("\n").flatMap((line) => JSON.parse(line).value ?? JSON.parse(line)) : [];
  const failed = lines.filter((line) => line.error).length;
  if (lines.length !== rows.length || failed * 10 > rows.length) throw new Error(`${readback} failed. ${stdout}${stderr}`);
  const choices = (line) => Object.values(line).flatMap((answer) => answer?.choice ?? []);
  return { ms, cpu, answers: lines.flatMap((line) => (line.values ? Object.values(line.values) : choices(line))) };
}

function compare(input) {
  // The programs take turns, which shares out any other load. Only "again" has a home that was used before.
  const rounds = Array.from({ length: Number(options.rounds) }, () => {
    const home = newHome();
    const [before, first, again] = [run(old, input, newHome()), run(program, input, home), run(program, input, home)];
    if (!isDeepStrictEqual(again.answers, first.answers)) throw new Error(`${input.title}: a second reading differs.`);
    return { before, first, again, avx2: run(program, input, newHome(), { READBACK_KERNELS: "avx2" }) };
  });
  const of = (who, figure = "ms") => median(rounds.map((round) => round[who][figure]));
  const ms = (who) => of(who).toFixed(of(who) < 10 ? 1 : 0);
  const ratio = (who, figure) => `${(of("before", figure) / of(who, figure)).toFixed(1)}x`;
  const { first, avx2 } = rounds[0];
  const same = first.answers.filter((answer, at) => isDeepStrictEqual(answer, avx2.answers[at])).length;
  const beside = (who) => `${ms(who)} (${ratio(who)})`;
  const times = [ms("before"), beside("first"), ratio("first", "cpu"), beside("again"), ms("avx2")];
  return [input.title, input.rows.length, ...times, `${same} of ${first.answers.length}`];
}

const print = (cells) => console.log(`| ${cells.join(" | ")} |`);
const inputs = [...PUBLIC_SETS.flatMap(publicInput), longMail()].filter(({ title }) => title.match(options.only));
if (inputs.length) {
  // The models are downloaded and quantised before anything is timed.
  const note = { rows: [0], command: ["extract", save("note.txt", "It went by DHL."), "--field", "carrier:text"] };
  for (const readback of [old, program]) run(readback, note, newHome());
  const headings = ["Input, ms each", "Rows", "Old", "New", "In CPU time", "Again", "AVX2", "AVX2's same answers"];
  [headings, headings.map(() => "---")].forEach(print);
  for (const input of inputs) print(compare(input));
}
if ("numbers".match(options.only)) {
  for (const readback of [old, program]) {
    console.log(`\nFinding values with ${readback}`);
    const env = { ...process.env, READBACK_CLI: readback };
    spawnSync(process.execPath, [join(import.meta.dirname, "../finders.mjs"), "1", "dashes|columns|ledger"], { env, stdio: "inherit" });
  }
}
