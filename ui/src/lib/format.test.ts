import { expect, test } from "vitest";
import { fileName, formatBytes, formatCost, formatDuration } from "./format";

test("an unknown or tiny cost is not shown as free", () => {
  expect([null, 0, 0.00001, 0.0123, 4.5].map(formatCost)).toEqual([
    "price unknown",
    "$0",
    "<$0.0001",
    "$0.0123",
    "$4.50",
  ]);
});

test("sizes and durations pick their unit", () => {
  expect([0, 999, 1500, 133_400_000].map(formatBytes)).toEqual(["0 B", "999 B", "1.5 KB", "133 MB"]);
  expect([0.42, 250, 1540, 119_900].map(formatDuration)).toEqual(["0.4 ms", "250 ms", "1.5 s", "2 min 0 s"]);
});

test("a path's last part is found on any platform", () => {
  expect(["/a/b/", "C:\\a\\c.txt"].map(fileName)).toEqual(["b", "c.txt"]);
});
