// An MCP tool's result: a CallToolResult with `.text`, `.data`, and the keys of `.data`.

import { parse, stringify } from "json.js";

const NEVER_IN_DATA = new Set(["then", "toJSON", "content", "structuredContent", "isError", "_meta"]);
const UNREAD = Symbol();

const defineOwn = (object, key, value) =>
  Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });

export class ToolResult {
  content;
  #source;
  #data = UNREAD;

  constructor(content, source) {
    this.content = content;
    this.#source = source;
  }

  static fromJson(json, source) {
    const result = new ToolResult([], source);
    for (const [key, value] of Object.entries(parse(json))) defineOwn(result, key, value);
    return result;
  }

  /** The reference to the saved text, if `value` is a tool's result. */
  static sourceOf(value) {
    return typeof value === "object" && value !== null && #source in value ? value.#source : undefined;
  }

  static throwIfError(result) {
    if (!result.isError) return;
    const details = result.structuredContent && stringify(result.structuredContent);
    throw new Error(result.text || details || "The tool reported an error, with no message.");
  }

  get text() {
    const texts = Array.isArray(this.content) ? this.content.map((block) => block?.text ?? block?.resource?.text) : [];
    const present = texts.filter((text) => typeof text === "string");
    return present.length === 1 ? present[0] : present.join("\n");
  }

  set text(value) {
    defineOwn(this, "text", value);
  }

  get data() {
    ToolResult.throwIfError(this);
    if (this.#data === UNREAD) this.#data = this.structuredContent ?? parseIfJson(this.text);
    return this.#data;
  }

  set data(value) {
    defineOwn(this, "data", value);
  }
}

function parseIfJson(text) {
  try {
    return parse(text.startsWith("\ufeff") ? text.slice(1) : text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

const KEYS_NAMED = 20;

/** The last look-up in a result's data, if it found nothing. */
let lastMiss;

/** The likely cause of an error about `undefined`. It names keys, and no values. */
export function describeLastMiss() {
  if (!lastMiss) return undefined;
  const { key, data } = lastMiss;
  const lead = `A tool's result had no key "${key}"`;
  if (typeof data !== "object" || data === null) return `${lead}: it is no JSON object, so read its .text.`;
  if (Array.isArray(data)) return `${lead}: its .data is an array.`;
  return `${lead}. Its keys: ${Object.keys(data).slice(0, KEYS_NAMED).join(", ") || "none"}.`;
}

// The proxy is the last prototype, so a result's own keys are read at full speed.
function lookUpInData(base, key, result) {
  if (typeof key === "symbol" || key in base) return Reflect.get(base, key, result);
  if (NEVER_IN_DATA.has(key) || ToolResult.sourceOf(result) === undefined) return undefined;
  const { data } = result;
  const value = typeof data === "object" ? data?.[key] : undefined;
  lastMiss = value === undefined ? { key, data } : undefined;
  return typeof value === "function" ? value.bind(data) : value;
}
Object.setPrototypeOf(ToolResult.prototype, new Proxy({}, { get: lookUpInData }));
