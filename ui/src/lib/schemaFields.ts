// A JSON Schema as a list of form fields. What is typed stays text to the end, so long integers keep their digits.
import { Validator, type Schema } from "@cfworker/json-schema";

export interface Option {
  json: string;
  label: string;
}

export interface SchemaField {
  name: string;
  /** Its JSON pointer, under which its text and its error are kept. */
  path: string;
  label: string;
  description?: string;
  required: boolean;
  /** `json` is for whatever has no simpler control, such as a list or a type that contains itself. */
  kind: "text" | "number" | "choice" | "choices" | "json" | "group";
  /** What to type, in a word or two. */
  shape: string;
  initial: string;
  options: Option[];
  fields: SchemaField[];
}

export type Texts = Record<string, string>;

const MAX_DEPTH = 3;
const YES_OR_NO = [
  { json: "true", label: "Yes" },
  { json: "false", label: "No" },
];

const asSchema = (value: unknown): Schema => (typeof value === "object" && value !== null ? value : {});
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const asText = (value: unknown) => (typeof value === "string" ? value : undefined);

/** Follows references, and sees through "this or null". `seen` gains each reference followed. */
function resolve(written: unknown, root: Schema, seen: string[]): Schema {
  const { $ref, ...schema } = asSchema(written);
  if (typeof $ref === "string") {
    if (seen.includes($ref)) return { description: schema.description as unknown };
    seen.push($ref);
    const keys = $ref.split("/").slice(1);
    const target = keys.reduce<unknown>((at, key) => asSchema(at)[key.replace(/~1/g, "/").replace(/~0/g, "~")], root);
    return { ...resolve(target, root, seen), ...schema };
  }
  const branches = asList(schema.anyOf ?? schema.oneOf ?? schema.allOf).filter((one) => asSchema(one).type !== "null");
  return branches.length === 1 ? { ...resolve(branches[0], root, seen), ...schema } : schema;
}

function optionsOf(schema: Schema): Option[] {
  const option = (value: unknown, label: unknown) => {
    const json = JSON.stringify(value);
    return { json, label: asText(label) ?? asText(value) ?? json };
  };
  const titled = asList(schema.oneOf ?? schema.anyOf).map(asSchema);
  if (titled.length > 0 && titled.every((one) => "const" in one))
    return titled.map((one) => option(one.const, one.title));
  if ("const" in schema) return [option(schema.const, undefined)];
  return asList(schema.enum).map((value, at) => option(value, asList(schema.enumNames)[at]));
}

function fieldsOf(parent: Schema, root: Schema, path: string, followed: string[], prefill: boolean): SchemaField[] {
  return Object.entries(asSchema(parent.properties)).map(([name, written]) => {
    const seen = [...followed];
    const schema = resolve(written, root, seen);
    const types = [schema.type].flat().filter((type) => type && type !== "null");
    const type = types.length === 1 ? types[0] : undefined;
    const items = resolve(schema.items, root, [...seen]);
    const options = type === "boolean" ? YES_OR_NO : optionsOf(type === "array" ? items : schema);
    const required = asList(parent.required).includes(name);
    const own = `${path}/${name.replace(/~/g, "~0").replace(/\//g, "~1")}`;
    const nests = type === "object" && own.split("/").length <= MAX_DEPTH;
    // A default inside an optional group would send the group unasked.
    const fields = nests ? fieldsOf(schema, root, own, seen, prefill && required) : [];
    let kind: SchemaField["kind"] = "json";
    if (options.length > 0) kind = type === "array" ? "choices" : "choice";
    else if (fields.length > 0) kind = "group";
    else if (type === "string") kind = "text";
    else if (type === "number" || type === "integer") kind = "number";
    const preset: unknown = prefill ? schema.default : undefined;
    return {
      name,
      path: own,
      label: asText(schema.title) ?? name,
      description: asText(schema.description),
      required,
      kind,
      shape:
        kind === "json" ? jsonShape(type, items) : (asText(schema.format) ?? (kind === "text" ? "" : String(type))),
      initial: preset == null ? "" : ((kind === "text" ? asText(preset) : undefined) ?? JSON.stringify(preset)),
      options,
      fields,
    };
  });
}

function jsonShape(type: string | undefined, items: Schema) {
  const example = { string: '"a", "b"', number: "1, 2", integer: "1, 2" }[String(items.type)];
  const names = Object.keys(asSchema(items.properties)).map((name) => `${JSON.stringify(name)}: …`);
  if (type === "array") return `[${example ?? (names.length > 0 ? `{${names.join(", ")}}` : "…")}]`;
  return type === "object" ? "{…}" : "JSON";
}

export function schemaFields(schema: unknown): SchemaField[] {
  const root = asSchema(schema);
  const seen = ["#"];
  return fieldsOf(resolve(root, root, seen), root, "", seen, true);
}

function isJson(text: string) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The object's JSON, or `undefined` if nothing is filled in. `errors` gains a message for each field that is wrong. */
function write(fields: SchemaField[], texts: Texts, errors: Texts, needed: boolean): string | undefined {
  const values = fields.map((field) => {
    if (field.kind === "group") return write(field.fields, texts, errors, needed && field.required);
    const text = texts[field.path] ?? field.initial;
    if (field.kind === "text") return text === "" ? undefined : JSON.stringify(text);
    if (text.trim() === "") return field.kind === "choices" && field.required ? "[]" : undefined;
    if (!isJson(text))
      errors[field.path] = field.kind === "number" ? "Write a number, such as 12.5." : "This is not valid JSON.";
    return text.trim();
  });
  if (!needed && values.every((value) => value === undefined)) return undefined;
  const members = fields.flatMap((field, at) => {
    if (values[at] === undefined && field.required) errors[field.path] = "This is required.";
    return values[at] === undefined ? [] : `${JSON.stringify(field.name)}: ${values[at]}`;
  });
  return `{${members.join(", ")}}`;
}

const flatten = (fields: SchemaField[]): SchemaField[] => fields.flatMap((field) => [field, ...flatten(field.fields)]);

/** The form's JSON, with its errors by path. The empty path is the form as a whole. */
export function readForm(schema: unknown, fields: SchemaField[], texts: Texts): { json: string; errors: Texts } {
  const errors: Texts = {};
  const json = write(fields, texts, errors, true) ?? "{}";
  if (Object.keys(errors).length > 0) return { json, errors };
  const leaves = flatten(fields).filter((field) => field.kind !== "group");
  try {
    const found = new Validator(structuredClone(asSchema(schema)), "2020-12", false).validate(JSON.parse(json)).errors;
    // The validator lists the general before the particular, so the last word on a field is the most useful.
    for (const { instanceLocation, error, keyword } of found) {
      const at = `${decodeURI(instanceLocation.slice(1))}/`;
      const field = leaves.find((leaf) => at.startsWith(`${leaf.path}/`));
      if (field && keyword !== "false") errors[field.path] = error;
    }
    if (found[0] && Object.keys(errors).length === 0) errors[""] = found[0].error;
  } catch {
    // A schema that cannot be compiled leaves the server to judge.
  }
  return { json, errors };
}
