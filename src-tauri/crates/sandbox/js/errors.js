// Errors that the engine would lose: those that nothing awaits, and the line of a thrown value that is no `Error`.

import { countOpenCalls } from "calls.js";
import { defineHidden } from "platform.js";

const { native } = import.meta;

export const onLine = (error, line) => Object.assign(error, { stack: `    at ${native.scriptName}:${line}\n` });

/** What each line threw last, the latest line last. */
const thrownByLine = new Map();

// The compiler makes `throw x` into `throw __thrownOn(LINE).value = x`.
defineHidden(globalThis, "__thrownOn", (line) => ({
  set value(thrown) {
    thrownByLine.delete(line);
    thrownByLine.set(line, thrown);
  },
}));

export const lineThrowing = (thrown) => [...thrownByLine].findLast(([, value]) => Object.is(value, thrown))?.[0];

/** The reasons of the rejected promises that nothing has awaited or caught. */
const unhandled = new Map();

export function trackRejection(promise, reason, isHandled) {
  if (isHandled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

export function throwUnhandled() {
  for (const reason of unhandled.values()) throw reason;
}

const AsyncFunction = async function () {}.constructor;

/** The promises that `forEach` dropped and that have yet to settle, with its line. */
const dropped = new Map();

for (const { prototype } of [Array, Map, Set]) {
  const plainForEach = prototype.forEach;
  prototype.forEach = function forEach(callback, self) {
    if (!(callback instanceof AsyncFunction)) return plainForEach.call(this, callback, self);
    const line = native.line();
    return plainForEach.call(this, (...args) => {
      const promise = callback.apply(self, args);
      dropped.set(promise, line);
      const forget = () => dropped.delete(promise);
      promise.then(forget, (reason) => {
        forget();
        throw reason;
      });
    });
  };
}

/** Enough for a function that waits for no call to end, but not for an endless chain of promises. */
const LAST_TURNS = 1000;

/** For a script that has returned. Work that was cut off can no longer throw, so it must not pass for done. */
export async function throwIfUnfinished() {
  for (let turn = 0; dropped.size > 0 && turn < LAST_TURNS; turn++) await null;
  throwUnhandled();
  for (const line of dropped.values()) {
    const message =
      "The script ended before this forEach had finished, since forEach awaits nothing. " +
      `Calls cancelled: ${countOpenCalls()}. Write: await Promise.all(items.map(async (item) => …))`;
    throw onLine(new Error(message), line);
  }
}
