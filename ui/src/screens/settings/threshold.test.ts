import { expect, test } from "vitest";
import { parseThreshold } from "./threshold";

test("a threshold is read as people type it", () => {
  expect(["0.85", " 0,85", ".85", "85 %", "1", ""].map(parseThreshold)).toEqual([0.85, 0.85, 0.85, 0.85, 1, null]);
  for (const text of ["85", "-0.1", "high", "0.8.1"]) expect(() => parseThreshold(text)).toThrow("from 0 to 1");
});
