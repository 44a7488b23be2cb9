// What the benchmarks share: the program that they time, and how they sum up its runs.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** READBACK_CLI, else the release build. */
export const program = resolve(process.env.READBACK_CLI ?? fileURLToPath(new URL("../../target/release/readback", import.meta.url)));

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The user and system time of the children that have ended, which /proc gives in hundredths of a second. */
export function childrenMs() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1).split(" ");
  return 10 * (Number(fields[13]) + Number(fields[14]));
}
