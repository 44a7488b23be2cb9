import { expect, test } from "vitest";
import { wilson } from "./interval";

test("matches the intervals that statistics packages give", () => {
  const rounded = (count: number, total: number) => wilson(count, total).map((end) => Number(end.toFixed(4)));
  expect(rounded(81, 263)).toEqual([0.2553, 0.3662]);
  expect(rounded(0, 20)).toEqual([0, 0.1611]);
  expect(rounded(0, 0)).toEqual([0, 1]);
});
