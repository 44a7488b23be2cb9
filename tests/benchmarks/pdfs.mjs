#!/usr/bin/env node
// usage: pdfs.mjs FOLDER_OR_PDF...
// Compares the file reader with Poppler's pdftotext: the share of its words that are kept, and processor time.
// Each program is started once for each file. OCR is refused, and files that ask for it are summed apart. Linux only.
// READBACK_CLI names the program, if it is not the release build.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { childrenMs, median, program } from "./measure.mjs";

const ENOUGH = 0.95;

const filesIn = (path) =>
  statSync(path).isDirectory() ? readdirSync(path, { recursive: true }).map((name) => join(path, name)) : [path];

async function readback(path) {
  const bytes = readFileSync(path);
  const worker = spawn(program, ["--document-worker"], { stdio: ["pipe", "pipe", "ignore"] });
  const closed = once(worker, "close");
  const send = (message) => worker.stdin.write(`${JSON.stringify(message)}\n`);
  worker.stdin.on("error", () => {});
  send({ Work: { name: path, size: bytes.length, task: "Read", fatal: [] } });
  worker.stdin.write(bytes);
  const read = { text: "", needsOcr: false };
  for await (const line of createInterface({ input: worker.stdout })) {
    const report = JSON.parse(line);
    if (report === "Scan") {
      read.needsOcr = true;
      send({ Engines: { Err: { code: "settings", message: "it needs OCR." } } });
    } else if (report.Done) {
      read.text = report.Done.Ok?.text ?? "";
      worker.stdin.end();
    }
  }
  await closed;
  return read;
}

function pdftotext(path) {
  try {
    return execFileSync("pdftotext", ["-q", "-layout", path, "-"], { encoding: "utf8", maxBuffer: Infinity });
  } catch (error) {
    if (error.code === "ENOENT") throw new Error("Install poppler-utils, which has pdftotext.", { cause: error });
    return "";
  }
}

/** Order is ignored. It is NaN if there is nothing to keep. */
function shareKept(theirs, ours) {
  const words = (text) => text.normalize("NFKC").match(/\S+/g) ?? [];
  const found = new Map();
  for (const word of words(ours)) found.set(word, (found.get(word) ?? 0) + 1);
  const take = (word) => found.get(word) > 0 && found.set(word, found.get(word) - 1);
  const wanted = words(theirs);
  return wanted.filter(take).length / wanted.length;
}

const paths = process.argv.slice(2).flatMap(filesIn);
const rows = [];
for (const path of paths.filter((path) => /\.pdf$/i.test(path)).sort()) {
  const start = childrenMs();
  const { text, needsOcr } = await readback(path);
  const between = childrenMs();
  const kept = shareKept(pdftotext(path), text);
  rows.push({ path, kept, needsOcr, ours: between - start, theirs: childrenMs() - between });
}

function summary(rows) {
  const shares = rows.map((row) => row.kept).filter(Number.isFinite);
  const [ours, theirs] = ["ours", "theirs"].map((who) => rows.reduce((sum, row) => sum + row[who], 0));
  return {
    files: rows.length,
    "with text": shares.length,
    "under 95%": shares.filter((share) => share < ENOUGH).length,
    "median kept": `${(100 * median(shares)).toFixed(1)}%`,
    "CPU ms": ours,
    "pdftotext's": theirs,
    ratio: Number((ours / theirs).toFixed(2)),
  };
}

for (const { path, kept } of rows.filter((row) => row.kept < ENOUGH)) console.log(`${(100 * kept).toFixed(1)}% ${path}`);
console.table({ all: summary(rows), "needing no OCR": summary(rows.filter((row) => !row.needsOcr)) });
