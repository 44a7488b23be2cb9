// Installs the script's globals, and starts it.

import { callNow, lookUp, tools } from "calls.js";
import { kindOf, parse, stringify, stringifyGuarded } from "json.js";
import { console, image, text } from "output.js";
import { defineLazyGlobal } from "platform.js";
import { classify, extract, models, readSource } from "readers.js";

export { settle } from "calls.js";
export { describeThrown } from "output.js";

const { native } = import.meta;
const { Kind } = native;

function checkKey(name, key) {
  if (typeof key !== "string") throw new TypeError(`The key of ${name}() must be a string, not ${kindOf(key)}.`);
}

// With an exponent, a rounded Number does not come back as an exact BigInt.
const keepAsNumber = (_key, number) => JSON.rawJSON(number.toExponential());

function store(key, value) {
  checkKey("store", key);
  const json = value === undefined ? "" : stringifyGuarded(value, keepAsNumber);
  if (json === undefined || value instanceof Promise) {
    throw new TypeError(`store("${key}") takes a JSON value, not ${kindOf(value)}.`);
  }
  native.store(key, json);
}

/** What earlier runs stored, as far as it has been asked for. */
const loaded = new Map();

function load(key) {
  checkKey("load", key);
  const json = native.stored(key);
  if (json !== undefined) return json === "" ? undefined : parse(json);
  if (!loaded.has(key)) loaded.set(key, callNow(Kind.Load, key, ""));
  return loaded.get(key)();
}

Object.assign(globalThis, { tools, text, image, console, store, load, models, extract, classify, readSource });
globalThis.exit = native.exit;
for (const name of ["api", "searchTools", "describeTool", "describeNamespace"]) globalThis[name] = lookUp(name);
defineLazyGlobal("ALL_TOOLS", () => callNow(Kind.Lookup, "ALL_TOOLS", "[]")());

/** Resolves to the JSON of what the script returns. */
export async function start(main, inputs) {
  globalThis.inputs = parse(inputs);
  return stringify(await main());
}
