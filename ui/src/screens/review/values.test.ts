import { expect, test } from "vitest";
import { dateInWords, shortTitle } from "./values";

test("only a date field is put in words", () => {
  expect(dateInWords("2026-03-01", { field: { type: "date" } })).toBe("1 March 2026");
  expect(dateInWords("2026-03-01", { field: { type: "text" } })).toBeUndefined();
  expect(dateInWords("soon", { field: { type: "date" } })).toBeUndefined();
});

test("a path is shortened, and other titles are not", () => {
  const titles = ["/home/in/a b.txt", "in/a.pdf", "C:\\in\\a.eml", "INV/2026/0042", "Due 3/4, total 12.50"];
  expect(titles.map(shortTitle)).toEqual(["a b.txt", "a.pdf", "a.eml", "INV/2026/0042", "Due 3/4, total 12.50"]);
});
