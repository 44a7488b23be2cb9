#!/usr/bin/env node
// Times search over 100,000 messages, and the other commands on a large record. Each figure is the median time of
// the whole `readback` process. It needs `sqlite3` to fill the record.
// READBACK_CLI names the program, if it is not the release build.
import { execFileSync } from "node:child_process";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { makeHome } from "./home.mjs";
import { median, program } from "./measure.mjs";

const { dir, env } = makeHome("http://unused.invalid");
const record = join(dir, "readback.db");
const readback = (...args) => execFileSync(program, ["session", "--json", ...args], { env, maxBuffer: Infinity });

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
/** A rank from 0, about as often as Zipf's law has a word of that rank occur. */
const rank = (count) => Math.floor(count ** random()) - 1;
const syllables = ["con", "ra", "te", "mil", "o", "sun", "di", "ver", "ba", "ly", "pro", "ne", "tis", "ga", "um", "fe"];
const word = (n) => [...n.toString(16)].map((digit) => syllables[parseInt(digit, 16)]).join("");
const words = Array.from({ length: 50_000 }, (_, n) => word(n + 16));
const ideograph = (n) => String.fromCodePoint(0x4e00 + n);

/** About 80 words. One message in ten is Chinese, whose characters the index holds apart. */
function text(isChinese) {
  const length = 10 + Math.floor(random() * 140);
  const parts = Array.from({ length }, () => (isChinese ? ideograph(rank(3000)) : words[rank(words.length)]));
  return isChinese ? [parts.join(""), parts.join("\u200b")] : [parts.join(" "), parts.join(" ")];
}

/** One session of 5,000 messages, and 950 of 100. */
function fill() {
  const statements = ["BEGIN"];
  let number = 0;
  for (const [session, length] of [5000, ...Array(950).fill(100)].entries()) {
    for (let place = 0; place < length; place++) {
      const [typed, indexed] = text(++number % 10 === 0);
      const body = JSON.stringify({ type: "user", text: typed, attachments: [] });
      const parent = place === 0 ? "NULL" : `'m${number - 1}'`;
      statements.push(
        `INSERT INTO messages (number, id, session, parent, queued, created_at, sources, body)
         VALUES (${number}, 'm${number}', 's${session}', ${parent}, 0, ${number}, '[]', '${body}')`,
        `INSERT INTO message_search (rowid, text) VALUES (${number}, '${indexed}')`,
      );
    }
    statements.push(`INSERT INTO sessions (id, title, created_at, updated_at, head)
                     VALUES ('s${session}', 'Session ${session}', 0, ${number}, 'm${number}')`);
  }
  execFileSync("sqlite3", ["-bail", record], { input: `${statements.join(";\n")};\nCOMMIT;` });
}

function time(label, args, runs = 7) {
  let output;
  const samples = Array.from({ length: runs }, () => {
    const start = performance.now();
    output = readback(...args);
    return performance.now() - start;
  });
  const hits = args[0] === "search" ? `  ${JSON.parse(output).length} hits` : "";
  console.log(
    label.padEnd(42),
    `${median(samples).toFixed(1).padStart(7)} ms${hits}`,
  );
}

try {
  readback("list");
  fill();
  console.log(`100,000 messages in 951 sessions, ${(statSync(record).size / 1e6).toFixed(0)} MB`);
  const queries = {
    "nothing to look for (start and exit)": "*",
    "a rare word": words[40_000],
    "the commonest word": words[0],
    "the start of 4,000 words": "pro",
    "a common and a rare word": `${words[0]} ${words[30_000]}`,
    "four common words": words.slice(0, 4).join(" "),
    "the commonest ideograph": ideograph(0),
    "a run of three ideographs": ideograph(0) + ideograph(5) + ideograph(1),
    "a word that is absent": "zzz",
  };
  for (const [label, query] of Object.entries(queries)) time(`search: ${label}`, ["search", "--limit", "50", query]);
  time("list the sessions", ["list"]);
  time("print all 5,000 messages of a session", ["show", "s0"]);
  time("disk use by session", ["disk"], 3);
  time("delete a session of 100 messages", ["delete", "s1"], 1);
  time("delete a session of 5,000 messages", ["delete", "s0"], 1);
} finally {
  rmSync(dir, { recursive: true, force: true });
}
