// `structuredClone`.

const TypedArray = Object.getPrototypeOf(Uint8Array);
const ERRORS = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

/** A copy of `value` with none of the members that may lead back to it. */
function shellOf(value, clone) {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof DataView) return new DataView(clone(value.buffer), value.byteOffset, value.byteLength);
  if (value instanceof TypedArray) return new value.constructor(clone(value.buffer), value.byteOffset, value.length);
  if (value instanceof Error) return new (ERRORS[value.name] ?? Error)(value.message);
  if ([Boolean, Number, String, BigInt].some((type) => value instanceof type)) return Object(value.valueOf());
  return {};
}

export function structuredClone(root) {
  const copies = new Map();

  function clone(value) {
    const isOpaque = [Promise, WeakMap, WeakSet].includes(value?.constructor);
    if (typeof value === "function" || typeof value === "symbol" || isOpaque) {
      throw new DOMException(
        `A ${isOpaque ? value.constructor.name : typeof value} cannot be cloned.`,
        "DataCloneError",
      );
    }
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const copy = shellOf(value, clone);
    copies.set(value, copy);
    if (copy instanceof Map) value.forEach((item, key) => copy.set(clone(key), clone(item)));
    else if (copy instanceof Set) value.forEach((item) => copy.add(clone(item)));
    else if (Array.isArray(copy) || copy.constructor === Object) {
      for (const key of Object.keys(value)) {
        const property = { value: clone(value[key]), writable: true, enumerable: true, configurable: true };
        Object.defineProperty(copy, key, property);
      }
    }
    return copy;
  }

  return clone(root);
}
