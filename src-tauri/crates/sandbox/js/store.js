// `store` and `load`.

import { callNow } from "calls.js";
import { kindOf, parse, stringifyGuarded } from "json.js";

const { native } = import.meta;
const { Kind } = native;

function checkKey(name, key) {
  if (typeof key !== "string") throw new TypeError(`The key of ${name}() must be a string, not ${kindOf(key)}.`);
}

// With an exponent, a rounded Number does not come back as an exact BigInt.
const keepAsNumber = (_key, number) => JSON.rawJSON(number.toExponential());

/** Empty for `undefined`, which deletes the key. */
function encode(key, value) {
  checkKey("store", key);
  const json = value === undefined ? "" : stringifyGuarded(value, keepAsNumber);
  if (json === undefined || value instanceof Promise) {
    throw new TypeError(`store("${key}") takes a JSON value, not ${kindOf(value)}.`);
  }
  return json;
}

const decode = (json) => (json === "" ? undefined : parse(json));

export const store = (key, value) => native.store(key, encode(key, value));

/** What earlier runs stored, as far as it has been asked for. */
const loaded = new Map();

export function load(key) {
  checkKey("load", key);
  const json = native.stored(key);
  if (json !== undefined) return decode(json);
  if (!loaded.has(key)) loaded.set(key, callNow(Kind.Load, key, ""));
  return loaded.get(key)();
}

/** The store of the saved script `name`, for one call of it. Its writes wait for `commit`. */
export function openStoreOf(name) {
  const inStore = (key) => `\0${name}\0${key}`;
  const [writes, seen] = [new Map(), new Map()];
  return {
    store: (key, value) => void writes.set(key, encode(key, value)),
    load(key) {
      checkKey("load", key);
      if (writes.has(key)) return decode(writes.get(key));
      if (!seen.has(key)) seen.set(key, native.stored(inStore(key)));
      return load(inStore(key));
    },
    commit() {
      const overtaken = [...writes.keys()].find((key) => seen.has(key) && seen.get(key) !== native.stored(inStore(key)));
      if (overtaken !== undefined) {
        throw new Error(`Another call stored "${overtaken}" after this one loaded it. Call the script once at a time.`);
      }
      writes.forEach((json, key) => native.store(inStore(key), json));
    },
  };
}
