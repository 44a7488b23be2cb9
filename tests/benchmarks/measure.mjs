// What the benchmarks share: the program that they time, and how they sum up its runs.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** READBACK_CLI, else the release build. */
export const program = resolve(process.env.READBACK_CLI ?? fileURLToPath(new URL("../../target/release/readback", import.meta.url)));

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
