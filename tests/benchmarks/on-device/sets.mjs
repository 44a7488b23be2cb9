// The public sets, and which of their rows were tuned on.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const first = (count) => (row) => row < count;
const even = (row) => row % 2 === 0;
// In the tables' order. `isTuned` takes a row's place, from 0. banking77 is in the classifier's training data.
export const PUBLIC_SETS = [
  { path: "documents/invoices", title: "Invoices (PDF)", isTuned: even },
  { path: "documents/ad_buys", title: "Forms (PDF)", isTuned: first(50) },
  { path: "documents/assorted", title: "Assorted documents", isTuned: (row) => even(row) || [3, 5].includes(row) },
  { path: "documents/receipt_scans", title: "Receipts (scans, PP-OCR)", isTuned: first(20) },
  { path: "documents/receipt_scans", title: "Receipts (scans, Tesseract)", isTuned: first(20), ocrEngine: "tesseract" },
  { path: "receipts", title: "Receipts (text)", isTuned: first(150), flags: ["--locale", "en-MY"] },
  { path: "acquisitions", title: "News", isTuned: first(150) },
  { path: "ndas", title: "Contracts", isTuned: first(40) },
  { path: "issue_frustration", title: "Tone of issue comments", isTuned: first(150) },
  { path: "pr_sentiment", title: "Tone of pull-request comments", isTuned: first(150) },
];

/** The rows of the set at `path` whose places `takes` accepts, with the full path of any file. */
export function rowsOf(path, takes) {
  const lines = readFileSync(`${path}.jsonl`, "utf8").trim().split("\n");
  const rows = lines.filter((_, row) => takes(row)).map((line) => JSON.parse(line));
  return rows.map((row) => (row.file ? { ...row, file: resolve(path, "..", row.file) } : row));
}
