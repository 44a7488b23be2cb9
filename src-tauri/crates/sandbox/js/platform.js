// Changes to the engine's own globals: a replayable clock and dice, honest locales, and the web's helpers.

const { native } = import.meta;

export function defineHidden(object, key, value) {
  Object.defineProperty(object, key, { value, writable: true, configurable: true });
}

/** A global that is made when it is first read. */
export function defineLazyGlobal(name, make) {
  const set = (value) => defineHidden(globalThis, name, value);
  function get() {
    set(make());
    return globalThis[name];
  }
  Object.defineProperty(globalThis, name, { get, set, configurable: true });
}

const loaded = new Map();
function onDemand(name) {
  if (!loaded.has(name)) loaded.set(name, native.loadModule(name));
  return loaded.get(name);
}

const RealDate = Date;
RealDate.now = native.now;
globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
  construct: (_target, args, newTarget) => Reflect.construct(RealDate, args.length ? args : [native.now()], newTarget),
  apply: () => new RealDate(native.now()).toString(),
});
defineLazyGlobal("performance", () => ({ timeOrigin: native.started(), now: () => native.now() - native.started() }));
Math.random = native.random;

for (const [module, names] of [
  ["clone.js", ["structuredClone"]],
  ["encoding.js", ["TextEncoder", "TextDecoder"]],
  ["locale.js", ["Intl"]],
  ["url.js", ["URL", "URLSearchParams"]],
]) {
  for (const name of names) defineLazyGlobal(name, () => onDemand(module)[name]);
}

// QuickJS ignores the locale that these are given.
for (const [type, method, replacement] of [
  [Number, "toLocaleString", "formatNumber"],
  [BigInt, "toLocaleString", "formatNumber"],
  [Array, "toLocaleString", "formatList"],
  [Object.getPrototypeOf(Uint8Array), "toLocaleString", "formatList"],
  [RealDate, "toLocaleString", "formatDateAndTime"],
  [RealDate, "toLocaleDateString", "formatDate"],
  [RealDate, "toLocaleTimeString", "formatTime"],
  [String, "toLocaleLowerCase", "lowerCase"],
  [String, "toLocaleUpperCase", "upperCase"],
]) {
  defineHidden(type.prototype, method, function (locale, options) {
    return onDemand("locale.js")[replacement](this, locale, options);
  });
}

const compareCodePoints = String.prototype.localeCompare;
String.prototype.localeCompare = native.withAsciiComparison(function (other, locale, options) {
  if (locale === undefined && options === undefined) return compareCodePoints.call(this, other);
  return onDemand("locale.js").compare(String(this), String(other), locale, options);
});
