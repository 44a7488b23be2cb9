// How the value finders and the judge scale: `extract` on 1 MB and 10 MB of several kinds of text, with a stand-in
// extractor that names a number, a date, a time and a duration on the last line. Memory is measured on Linux only.
// READBACK_CLI names the program, if it is not the release build. Usage: node finders.mjs [SMALLER_SIZE_IN_MB] [KINDS]
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { startSpecialists } from "../stand-ins/specialists.mjs";
import { program } from "./measure.mjs";

const size = Number(process.argv[2] ?? 1);
const ending = "\nThe end.\nSum: 987654.32\nDay: 2031-05-06\nDoor: 23:58\nStay: 777 minutes\n";
const values = {
  sum: 987654.32,
  day: "2031-05-06",
  door: "23:58",
  stay: 46620,
};
const fields = ["sum:number", "day:date", "door:time", "stay:duration"].flatMap((field) => ["--field", field]);
const kinds = {
  prose: (n) =>
    `The parties met on March ${(n % 28) + 1} and agreed that two of the ${n} boxes would follow in due course. `,
  ledger: (n) => `${(n % 28) + 1}/11/2026 14:${(n % 50) + 10} INV-${n} ${n % 9} x $${n % 900}.50\n`,
  json: (n) => `{"id":${n},"cents":${(n * 37) % 10000},"tags":[1,2,3]},`,
  thread: (n) =>
    `From: a@example.com\nDate: 3 Nov 2026\n\nIt is now $${n}, as we said on Nov ${(n % 28) + 1} or Friday.\n\n`,
  columns: (n) => `${(n * 7919) % 100000}.${n % 90 + 10}${n % 8 === 7 ? "\n" : " "}${n % 23} `,
  dashes: () => "1-",
};

const answers = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { when: "The end.", value }]));
const { url } = await startSpecialists({ answers });
const home = mkdtempSync(join(tmpdir(), "finders-"));
const provider = { baseUrl: `${url}/ai`, apiKey: "rig-secret-key" };
writeFileSync(join(home, "models.json"), JSON.stringify({ providers: { "cloudflare-workers-ai": provider } }));

/** The most memory that the process has held so far, or 0 once it has ended. */
function peakMb(pid) {
  try {
    return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s+(\d+)/)[1]) / 1024;
  } catch {
    return 0;
  }
}

async function measure(piece, megabytes) {
  let text = "";
  for (let n = 0; text.length < megabytes * 1e6; n++) text += piece(n);
  writeFileSync(join(home, "text.txt"), text + ending);
  const command = ["extract", "text.txt", ...fields, "--reader", "cloudflare-workers-ai/clairic", "--json"];
  const start = performance.now();
  const running = promisify(execFile)(program, command, {
    cwd: home,
    env: { READBACK_HOME: home },
  });
  let peak = 0;
  const watcher = setInterval(() => (peak = Math.max(peak, peakMb(running.child.pid))), 5);
  const { stdout } = await running;
  const seconds = Number(((performance.now() - start) / 1e3).toFixed(2));
  clearInterval(watcher);
  if (JSON.stringify(JSON.parse(stdout).values) !== JSON.stringify(values)) throw new Error(`Wrong values: ${stdout}`);
  return {
    [`${megabytes} MB, s`]: seconds,
    [`${megabytes} MB, peak MB`]: Math.round(peak),
  };
}

const table = {};
for (const [kind, piece] of Object.entries(kinds).filter(([kind]) => kind.match(process.argv[3] ?? ""))) {
  table[kind] = {
    ...(await measure(piece, size)),
    ...(await measure(piece, size * 10)),
  };
}
console.table(table);
rmSync(home, { recursive: true });
process.exit();
