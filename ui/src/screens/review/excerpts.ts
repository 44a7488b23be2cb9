// A long source is loaded around its highlight, in windows that neighbouring fields share.
import type { Params } from "@/api";

const STEP = 40_000;

export function excerptAround(source: string, position = 0): Params<"source_excerpt"> {
  const middle = Math.floor(position / STEP) * STEP;
  return { source, start: Math.max(0, middle - STEP / 2), end: middle + STEP * 1.5 };
}
