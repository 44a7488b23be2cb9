import { expect, test } from "vitest";
import { offsetsOf } from "./offsets";

test("every code point maps to its unit and back", () => {
  const text = "🧾🧾 Total\r\n42.10 配送 𠮷野家👨‍👩‍👧";
  const { toUnits, toCodePoints } = offsetsOf(text, 100);
  const characters = [...text];
  for (let count = 0; count <= characters.length; count++) {
    const units = characters.slice(0, count).join("").length;
    expect([toUnits(100 + count), toCodePoints(units)]).toEqual([units, 100 + count]);
  }
});
