// The errors that a script never awaited, and `runScript`.

import { lookUp, rejecting } from "calls.js";
import { isRecord, kindOf } from "json.js";
import { openStoreOf } from "store.js";

const { native } = import.meta;

/** The reasons of the rejected promises that nothing has awaited or caught. */
const unhandled = new Map();

export function trackRejection(promise, reason, isHandled) {
  if (isHandled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

export function throwUnhandled() {
  for (const reason of unhandled.values()) throw reason;
}

const fetchCode = lookUp("runScript");

async function runSaved(name, inputs, line, callers) {
  const { store, load, commit } = openStoreOf(name);
  const code = await fetchCode(name, inputs);
  // Its `exit` must not end its caller.
  const { promise: exited, resolve } = Promise.withResolvers();
  function exit() {
    resolve();
    throw new Error("The script has called exit().");
  }
  try {
    const main = native.compile(code, line)({ inputs, store, load, exit, runScript: runScriptFor([...callers, name]) });
    const value = await Promise.race([exited, main()]);
    commit();
    return value;
  } catch (thrown) {
    const ownLine = / saved:(\d+)/.exec(thrown?.stack)?.[1];
    const place = `In the saved script "${name}"${ownLine ? `, line ${ownLine}` : ""}`;
    const error = new Error(`${place}: ${thrown?.name === "Error" ? thrown.message : thrown}`, { cause: thrown });
    throw Object.assign(error, { stack: `    at ${native.scriptName}:${line}\n` });
  }
}

/** `runScript`, as the last of `callers` has it. */
export const runScriptFor = (callers) =>
  rejecting((name, inputs) => {
    inputs ??= {};
    if (!isRecord(inputs)) throw new TypeError(`The inputs of runScript() are an object, not ${kindOf(inputs)}.`);
    if (callers.includes(name)) throw new Error(`A script cannot call itself: ${[...callers, name].join(" → ")}.`);
    return runSaved(name, inputs, native.line(), callers);
  });
