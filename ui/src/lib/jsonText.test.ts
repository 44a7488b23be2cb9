import { expect, test } from "vitest";
import { indentJson, jsonEntries } from "./jsonText";

test("the layout is that of JSON.stringify", () => {
  const value = { a: [1, { b: 'x", {y}: \\' }, [], {}], c: null, "d:": -1.5e-7 };
  expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
});

test("long integers and repeated keys survive", () => {
  expect(jsonEntries('{"id": 9007199254740993, "to": {"a": [1, 2]}, "id": "x,y"}')).toEqual([
    ["id", "9007199254740993"],
    ["to", '{"a": [1, 2]}'],
    ["id", '"x,y"'],
  ]);
  expect([jsonEntries("{ }"), jsonEntries("[1]")]).toEqual([[], []]);
});
