// `runScript`.

import { lookUp, rejecting } from "calls.js";
import { lineThrowing, onLine } from "errors.js";
import { isRecord, kindOf } from "json.js";
import { openStoreOf } from "store.js";

const { native } = import.meta;

const fetchCode = lookUp("runScript");

async function runSaved(name, inputs, line, callers) {
  const { store, load, commit } = openStoreOf(name);
  const code = await fetchCode(name, inputs);
  // Its `exit` must not end its caller. So it starts in a job of its own, which is as far as the engine unwinds.
  const { promise: exited, resolve } = Promise.withResolvers();
  function exit() {
    resolve();
    throw native.uncatchable(new Error("exit"));
  }
  try {
    const main = native.compile(code, line)({ inputs, store, load, exit, runScript: runScriptFor([...callers, name]) });
    const value = await Promise.race([exited, Promise.resolve().then(main)]);
    commit();
    return value;
  } catch (thrown) {
    const ownLine = / saved:(\d+)/.exec(thrown?.stack)?.[1] ?? lineThrowing(thrown);
    const place = `In the saved script "${name}"${ownLine ? `, line ${ownLine}` : ""}`;
    const error = new Error(`${place}: ${thrown?.name === "Error" ? thrown.message : thrown}`, { cause: thrown });
    throw onLine(error, line);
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
