// Installs the script's globals, and starts it.

import { callNow, lookUp, tools } from "calls.js";
import { throwIfUnfinished, throwUnhandled } from "errors.js";
import { parse, stringify } from "json.js";
import { console, image, text } from "output.js";
import { defineLazyGlobal } from "platform.js";
import { classify, extract, models, readSource } from "readers.js";
import { runScriptFor } from "scripts.js";
import { load, store } from "store.js";

export { settle } from "calls.js";
export { lineThrowing, throwUnhandled, trackRejection } from "errors.js";
export { describeThrown } from "output.js";

const { native } = import.meta;
const { Kind } = native;

Object.assign(globalThis, { tools, text, image, console, store, load, models, extract, classify, readSource });
globalThis.runScript = runScriptFor([]);
globalThis.exit = function exit() {
  throwUnhandled();
  native.exit();
};
for (const name of ["readSkill", "readScript", "readCollection", "openFields"]) globalThis[name] = lookUp(name);
for (const name of ["api", "searchTools", "describeTool", "describeNamespace"]) globalThis[name] = lookUp(name);
defineLazyGlobal("ALL_TOOLS", () => callNow(Kind.Lookup, "ALL_TOOLS", "[]")());

/** Resolves to the JSON of what the script returns. */
export async function start(main, inputs) {
  globalThis.inputs = parse(inputs);
  const value = await main();
  await throwIfUnfinished();
  return stringify(value);
}
