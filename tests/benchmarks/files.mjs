#!/usr/bin/env node
// Times the workspace tools from a script, at a usual size and at ten times that. Each figure is the median of three.
// READBACK_CLI names the program, if it is not the release build.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeHome } from "./home.mjs";
import { median, program } from "./measure.mjs";

const { dir, cwd, env } = makeHome("http://unused.invalid");
const repeat = (count, make) => Array.from({ length: count }, (_, n) => make(n));

const html = (rows) =>
  `<table>${repeat(rows, (n) => `<tr><td>Item ${n}</td><td>19,90 &euro;</td></tr>`).join("\n")}</table>`;
const mail = (rows) =>
  `Subject: Order\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\n${btoa(html(rows))}`;

/** Pages of 40 lines, each a label and an amount. */
function pdf(pages) {
  const line = (n) => `BT /F 11 Tf 50 ${750 - 15 * n} Td (Item ${n} of the order) Tj 300 0 Td (19,90) Tj ET`;
  const content = repeat(40, line).join("\n");
  const font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages} /Kids [${repeat(pages, (n) => `${n + 4} 0 R`).join(" ")}] /MediaBox [0 0 600 800] /Resources ${font} >>`,
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ...repeat(pages, () => "<< /Type /Page /Parent 2 0 R /Contents 3 0 R >>"),
  ];
  let [file, table] = ["%PDF-1.4\n", ""];
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  return `${file}xref\n0 ${size}\n0000000000 65535 f \n${table}trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
}

const save = (name, content) => (writeFileSync(join(cwd, name), content), name);
const readEach = (count, type, content) => {
  const names = repeat(count, (n) => save(`${n}.${type}`, content(n)));
  return `await Promise.all(${JSON.stringify(names)}.map((path) => tools.read({ path })))`;
};

/** Each prepares its files for a size, and gives the code to time. */
const workloads = [
  ["read: text files", 1000, (size) => readEach(size, "txt", (n) => `Order ${n}\n`.repeat(100))],
  ["read: e-mails", 100, (size) => readEach(size, "eml", (n) => `Message-ID: <${n}>\n${mail(50)}`)],
  ["read: one-page PDFs", 20, (size) => readEach(size, "pdf", (n) => `${pdf(1)}%${n}\n`)],
  ["read: pages of one PDF", 100, (size) => readEach(1, "pdf", () => pdf(size))],
  ["read: rows of one HTML table", 10_000, (size) => readEach(1, "html", () => html(size))],
  [
    "write: files",
    20,
    (size) => `for (let n = 0; n < ${size}; n++) await tools.write({ path: "out/" + n, content: "x" })`,
  ],
  ["bash: commands in turn", 20, (size) => `for (let n = 0; n < ${size}; n++) await tools.bash({ command: "true" })`],
];

function time(code) {
  const input = `const start = performance.now(); ${code}; return performance.now() - start`;
  const run = () => {
    // A home that knew the files would not parse them.
    const options = { env: { ...env, READBACK_HOME: mkdtempSync(join(dir, "home-")) }, input };
    return JSON.parse(execFileSync(program, ["script", "-", "--json", "--yes", "--workspace", cwd], options)).value;
  };
  return Math.round(median(repeat(3, run)));
}

const figures = workloads.map(([workload, size, prepare]) => ({
  workload,
  size,
  ms: time(prepare(size)),
  "ms at 10x": time(prepare(size * 10)),
}));
console.table(figures);
rmSync(dir, { recursive: true });
