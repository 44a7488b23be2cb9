// JSON in which an integer past 2^53 is a BigInt, and keeps its digits both ways.

const { native } = import.meta;
const { parse: plainParse, stringify: plainStringify, rawJSON, isRawJSON } = JSON;

/** No shorter text holds an integer past 2^53. */
const SAFE_DIGITS = 16;

const isRounded = (value) => typeof value === "number" && Number.isInteger(value) && !Number.isSafeInteger(value);

Object.defineProperty(BigInt.prototype, "toJSON", {
  value() {
    return rawJSON(String(this));
  },
  writable: true,
  configurable: true,
});

// `toJSON` runs before a replacer, which should see the BigInt itself.
JSON.stringify = function stringify(value, replacer, space) {
  if (typeof replacer !== "function") return plainStringify(value, replacer, space);
  function replace(key, item) {
    const replaced = replacer.call(this, key, isRawJSON(item) && typeof this[key] === "bigint" ? this[key] : item);
    return typeof replaced === "bigint" ? rawJSON(String(replaced)) : replaced;
  }
  return plainStringify(value, replace, space);
};

export const stringify = plainStringify;

const exactly = (_key, value, { source }) =>
  typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;

const isPlain = (json) => json.length < SAFE_DIGITS || !native.hasUnsafeNumber(json);

export const parse = (json) => plainParse(json, isPlain(json) ? undefined : exactly);

/** As 1e20 is, which JSON writes with all its zeros. It is a quantity and no id, and a Number keeps its digits. */
const isRoundFigure = (value, { source }) => source?.endsWith("000000") && String(value) === source;

JSON.parse = function parse(json, reviver) {
  json = `${json}`;
  if (isPlain(json)) return plainParse(json, reviver);
  return plainParse(json, function (key, value, context) {
    if (!isRoundFigure(value, context)) value = exactly(key, value, context);
    return typeof reviver === "function" ? reviver.call(this, key, value, context) : value;
  });
};

/** Like `stringify`, but each Number past 2^53 goes through `onRounded(key, number)`. */
export function stringifyGuarded(value, onRounded) {
  const json = plainStringify(value);
  if (json === undefined || !native.hasUnsafeNumber(json)) return json;
  return plainStringify(value, (key, item) => (isRounded(item) ? onRounded(key, item) : item));
}

export function kindOf(value) {
  if (value === null || value === undefined) return String(value);
  if (value instanceof Promise) return "a promise (is an await missing?)";
  return Array.isArray(value) ? "an array" : typeof value === "object" ? "an object" : `a ${typeof value}`;
}

export const isRecord = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Promise);
