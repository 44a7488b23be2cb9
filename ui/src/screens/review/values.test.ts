import { expect, test } from "vitest";
import { dateInWords, shortTitle, valueText } from "./values";

test("money has its cents, and is never rounded", () => {
  const amounts = [
    [128, "$"],
    [-5.5, "$"],
    [419.3, "EUR"],
    [1.234, "KWD"],
    [1200, "¥"],
    [7, null],
  ];
  const texts = amounts.map(([amount, currency]) => valueText({ amount, currency }));
  expect(texts).toEqual(["$128.00", "-$5.50", "419.30 EUR", "1.234 KWD", "¥1200", "7.00"]);
});

test("only a date field is put in words", () => {
  expect(dateInWords("2026-03-01", { field: { type: "date" } })).toBe("1 March 2026");
  expect(dateInWords("2026-03-01", { field: { type: "text" } })).toBeUndefined();
  expect(dateInWords("soon", { field: { type: "date" } })).toBeUndefined();
});

test("a path is shortened, and other titles are not", () => {
  const titles = ["/home/in/a b.txt", "in/a.pdf", "C:\\in\\a.eml", "INV/2026/0042", "Due 3/4, total 12.50"];
  expect(titles.map(shortTitle)).toEqual(["a b.txt", "a.pdf", "a.eml", "INV/2026/0042", "Due 3/4, total 12.50"]);
});
