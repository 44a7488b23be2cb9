// Calls to the host, and `tools`.

import { isRecord, kindOf, parse, stringify, stringifyGuarded } from "json.js";
import { ToolResult } from "result.js";

const { native } = import.meta;
const { Kind } = native;

/** By id, each call's `resolve` alone: 100,000 of them may be open, and every function kept costs memory. */
const openCalls = new Map();

export const countOpenCalls = () => openCalls.size;

/** Resolves to the host's answer. */
export function call(kind, head, body) {
  const { promise, resolve } = Promise.withResolvers();
  openCalls.set(native.call(kind, head, body), resolve);
  return promise;
}

/** Rejects where `start` throws, as an async function would, but with no second promise to keep. */
export const rejecting = (start) => (first, second, third) => {
  try {
    return start(first, second, third);
  } catch (error) {
    return Promise.reject(error);
  }
};

/** Blocks the script until the host answers. The function returned gives a new copy of the answer each time. */
export function callNow(kind, head, body) {
  const answer = native.answerTo(native.call(kind, head, body));
  return () => decode(...answer);
}

export const lookUp =
  (name) =>
  async (...args) =>
    call(Kind.Lookup, name, stringify(args));

/** The worker delivers each answer here. */
export function settle(id, kind, body, source, line) {
  const resolve = openCalls.get(id);
  openCalls.delete(id);
  try {
    resolve(decode(kind, body, source, line));
  } catch (error) {
    resolve(Promise.reject(error));
  }
}

function decode(kind, body, source, line) {
  switch (kind) {
    case Kind.ToolText:
      return new ToolResult([{ type: "text", text: body }], source);
    case Kind.ToolResult:
      return ToolResult.fromJson(body, source);
    case Kind.Json:
      return parse(body);
    case Kind.String:
      return body;
    case Kind.Undefined:
      return undefined;
    default: {
      const error = new Error(body);
      const stack = line === undefined ? "" : `    at ${native.scriptName}:${line}\n`;
      throw Object.defineProperty(error, "stack", { value: stack, writable: true, configurable: true });
    }
  }
}

function refuseRounded(key) {
  throw new RangeError(
    `The argument "${key}" is a Number past 2^53, so its last digits may have been rounded. ` +
      "Pass a BigInt or a string: .data and JSON.parse keep such integers exact, and Number() does not.",
  );
}

/** JSON would turn it into null, and a tool would take that for "not given". */
function refuseNaN(key, value) {
  if (Number.isNaN(value)) throw new RangeError(`The argument "${key}" is NaN. Check the values that it came from.`);
  return value;
}

const callTool = rejecting((name, args) => {
  args ??= {};
  if (!isRecord(args)) throw new TypeError(`tools.${name}() takes one object of arguments, not ${kindOf(args)}.`);
  const json = stringifyGuarded(args, refuseRounded);
  if (json.includes("null")) stringify(args, refuseNaN);
  return call(Kind.Tool, name, json);
});

export const loosely = (name) => name.toLowerCase().replace(/[^a-z0-9]/g, "");

let toolNames;

/** What follows `path` in the ids of the tools under it. */
function namesUnder(path) {
  toolNames ??= callNow(Kind.Lookup, "toolNames", "[]")();
  const prefix = path.replaceAll(".", "__");
  return toolNames.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

/** Any name is a tool until the host says otherwise, since a server may still be connecting. */
function withToolsAsMembers(target, path) {
  const members = new Map();
  let known;
  const has = (_target, key) =>
    typeof key === "string" && (known ??= new Set(namesUnder(path).map(loosely))).has(loosely(key));
  function get(_target, key) {
    let member = members.get(key);
    if (member) return member;
    if (typeof key === "symbol" || key in target || key === "then" || key === "toJSON") return target[key];
    member = withToolsAsMembers((args) => callTool(path + key, args), `${path}${key}.`);
    members.set(key, member);
    return member;
  }
  const getOwnPropertyDescriptor = (_target, key) =>
    has(target, key) ? { value: get(target, key), enumerable: true, configurable: true } : undefined;
  return new Proxy(target, { get, has, getOwnPropertyDescriptor, ownKeys: () => namesUnder(path) });
}

export const tools = withToolsAsMembers({}, "");
