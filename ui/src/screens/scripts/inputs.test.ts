import { expect, test } from "vitest";
import { inputNames, readInputs } from "./inputs";

test("inputs are found however the script reads them", () => {
  const code = `const { team, limit: most = 5, ...rest } = inputs; f(inputs.größe, inputs?.team, inputs["a b"], x.inputs.no);`;
  expect(inputNames(code)).toEqual(["team", "limit", "größe", "a b"]);
  expect(inputNames("const { a = 1, b } = inputs")).toEqual(["a", "b"]);
  const nested = `// inputs.note\nlet { to = {}, tags = [x, y], "c d": e, range: { from } } = inputs ?? {}; f("inputs.no")`;
  expect(inputNames(nested)).toEqual(["to", "tags", "c d", "range"]);
});

test("an input is text unless it is marked as JSON, and is never rounded", () => {
  const read = (text: string, isJson: boolean) => readInputs(["id"], { id: { text, isJson }, gone: { text, isJson } });
  expect(read("007", false)).toEqual({ id: "007" });
  expect(read("[7]", true)).toEqual({ id: [7] });
  expect(read("", true)).toEqual({});
  expect(() => read("9007199254740993", true)).toThrow("too long");
  expect(() => read("{", true)).toThrow("not JSON");
});
