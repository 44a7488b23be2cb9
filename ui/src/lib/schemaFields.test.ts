import { expect, test } from "vitest";
import { readForm, schemaFields, type Texts } from "./schemaFields";

const read = (schema: unknown, texts: Texts) => readForm(schema, schemaFields(schema), texts);

test("a type that contains itself ends in a JSON field", () => {
  const folder = { type: "object", properties: { name: { type: "string" }, parent: { $ref: "#/$defs/folder" } } };
  const schema = { properties: { folder: { $ref: "#/$defs/folder" } }, $defs: { folder } };
  expect(schemaFields(schema)[0]?.fields.map((field) => field.kind)).toEqual(["text", "json"]);
  expect(read(schema, { "/folder/parent": '{"name": "a"}' })).toEqual({
    json: '{"folder": {"parent": {"name": "a"}}}',
    errors: {},
  });
});

test("digits and defaults are kept, and empty fields are left out", () => {
  const properties = {
    id: { anyOf: [{ type: "integer" }, { type: "null" }] },
    tone: { type: "string", enum: ["calm", "mild"], default: "calm" },
    note: { type: "string" },
    page: { type: "object", properties: { size: { type: "integer", default: 5 } }, required: ["size"] },
  };
  expect(read({ properties }, { "/id": "9007199254740993" })).toEqual({
    json: '{"id": 9007199254740993, "tone": "calm"}',
    errors: {},
  });
});

test("each error stands at its field", () => {
  const properties = { name: { type: "string" }, age: { type: "integer", minimum: 1 } };
  const schema = { properties, required: ["name"], additionalProperties: false };
  expect(Object.keys(read(schema, { "/age": "1,5" }).errors).sort()).toEqual(["/age", "/name"]);
  expect(read(schema, { "/name": "A", "/age": "0" }).errors).toEqual({ "/age": "0 is less than 1." });
});
