// The `toLocale…` methods and `Intl`, for an engine with no locale data. With no locale, numbers are plain digits and
// dates are ISO 8601. US English is given when it is asked for by name. Anything else is an error, never a guess.

const NUMBER_ADVICE = "Use toFixed(), or build the text yourself.";
const DATE_ADVICE = "Use toISOString(), or build the text from getFullYear(), getMonth() and getDate().";
const ORDER_ADVICE = "Compare with < and >, or call localeCompare() with no locale.";

function unsupported(what, advice) {
  return new RangeError(`${what} is not supported: scripts have no locale data. ${advice}`);
}

const firstOf = (locale) => (Array.isArray(locale) ? locale[0] : locale);

/** Whether US English was asked for. Throws for any other locale, and for an option outside `known`. */
function isAmerican(locale, options, known, advice) {
  const name = firstOf(locale);
  if (name !== undefined && !/^en(-US)?$/i.test(name)) throw unsupported(`The locale "${name}"`, advice);
  const option = Object.keys(options ?? {}).find((key) => options[key] !== undefined && !known.includes(key));
  if (option) throw unsupported(`The option "${option}"`, advice);
  return name !== undefined;
}

/** The whole and the fractional digits of a magnitude times 10^power, rounded half up as it is written. */
function digitsOf(magnitude, power, decimals) {
  const [mantissa, exponent = "0"] = String(magnitude).split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  const shift = BigInt(Number(exponent) + power - fraction.length + decimals + 1);
  const tenths = shift < 0n ? BigInt(whole + fraction) / 10n ** -shift : BigInt(whole + fraction) * 10n ** shift;
  const digits = String((tenths + 5n) / 10n).padStart(decimals + 1, "0");
  return [digits.slice(0, digits.length - decimals), digits.slice(digits.length - decimals)];
}

const NUMBER_OPTIONS = ["minimumFractionDigits", "maximumFractionDigits", "useGrouping", "style", "currency"];
const CURRENCY_SIGNS = { USD: "$", EUR: "€", GBP: "£" };

/** What a `style` puts around the digits, its least and most decimals, and the power of ten that it scales by. */
function styleOf({ style = "decimal", currency }) {
  const sign = CURRENCY_SIGNS[String(currency).toUpperCase()];
  if (style === "decimal") return { decimals: [0, 3] };
  if (style === "percent") return { after: "%", decimals: [0, 0], power: 2 };
  if (style === "currency" && sign) return { before: sign, decimals: [2, 2] };
  throw unsupported(style === "currency" ? `The currency "${currency}"` : `The style "${style}"`, NUMBER_ADVICE);
}

export function formatNumber(number, locale, options) {
  const american = isAmerican(locale, options, NUMBER_OPTIONS, NUMBER_ADVICE);
  const isFinite = typeof number === "bigint" || Number.isFinite(number);
  if (!isFinite || (!american && !options)) return String(number);
  const { before = "", after = "", decimals: usual, power = 0 } = styleOf(options ?? {});
  const least = options?.minimumFractionDigits ?? Math.min(usual[0], options?.maximumFractionDigits ?? Infinity);
  const most = options?.maximumFractionDigits ?? Math.max(least, usual[1]);
  const [whole, allDecimals] = digitsOf(number < 0 ? -number : number, power, most);
  const decimals = allDecimals.replace(/0+$/, "").padEnd(least, "0");
  const grouped = american && options?.useGrouping !== false ? whole.replace(/\B(?=(\d{3})+$)/g, ",") : whole;
  return (number < 0 ? "-" : "") + before + grouped + (decimals && `.${decimals}`) + after;
}

export const formatList = (list, locale, options) =>
  Array.from(list, (item) => item?.toLocaleString(locale, options) ?? "").join(",");

const two = (number) => String(number).padStart(2, "0");

const dateFormat = (write) => (date, locale, options) => {
  const american = isAmerican(locale, options, [], DATE_ADVICE);
  return Number.isNaN(date.getTime()) ? "Invalid Date" : write(date, american);
};

function writeDate(date, american) {
  const [year, month, day] = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return american ? `${month}/${day}/${year}` : `${year}-${two(month)}-${two(day)}`;
}

function writeTime(date, american) {
  const [hour, rest] = [date.getHours(), `${two(date.getMinutes())}:${two(date.getSeconds())}`];
  return american ? `${hour % 12 || 12}:${rest} ${hour < 12 ? "AM" : "PM"}` : `${two(hour)}:${rest}`;
}

export const formatDate = dateFormat(writeDate);
export const formatTime = dateFormat(writeTime);
export const formatDateAndTime = dateFormat(
  (date, american) => writeDate(date, american) + (american ? ", " : " ") + writeTime(date, american),
);

/** Only a few languages have case rules of their own. */
const caseChange = (method) => (text, locale) => {
  const name = firstOf(locale);
  if (/^(tr|az|lt|el|hy)\b/i.test(name)) throw unsupported(`The locale "${name}"`, `Use ${method}().`);
  return String(text)[method]();
};

export const lowerCase = caseChange("toLowerCase");
export const upperCase = caseChange("toUpperCase");

/** English order: letters decide first, then accents, then case, with lower case first. */
export function compare(a, b, locale, options) {
  isAmerican(locale, options, ["numeric", "sensitivity"], ORDER_ADVICE);
  const { numeric, sensitivity = "variant" } = options ?? {};
  const digits = (text) => (numeric ? text.replace(/\d+/g, (run) => run.padStart(40, "0")) : text);
  const accented = (text) => digits(text).normalize("NFD");
  const bare = (text) => accented(text).replace(/\p{M}/gu, "");
  const keys = [
    (text) =>
      bare(text)
        .toLowerCase()
        .replace(/[^\p{L}\p{N}]/gu, "\0$&"),
  ];
  if (["accent", "variant"].includes(sensitivity)) keys.push((text) => accented(text).toLowerCase());
  if (["case", "variant"].includes(sensitivity)) keys.push((text) => bare(text).replace(/\p{Lu}/gu, "\uffff"));
  const deciding = keys.find((key) => key(a) !== key(b));
  return deciding ? (deciding(a) < deciding(b) ? -1 : 1) : 0;
}

// Plain functions, since these are called with and without `new`.
const CLASSES = {
  NumberFormat: function (locale, options) {
    return { format: (number) => formatNumber(typeof number === "bigint" ? number : Number(number), locale, options) };
  },
  DateTimeFormat: function (locale, options) {
    return { format: (time = Date.now()) => formatDate(new Date(time), locale, options) };
  },
  Collator: function (locale, options) {
    return { compare: (a, b) => compare(String(a), String(b), locale, options) };
  },
};

export const Intl = new Proxy(CLASSES, {
  get(base, name) {
    if (typeof name === "symbol" || name in base || name === "then" || name === "toJSON") return base[name];
    return function () {
      throw unsupported(`Intl.${name}`, "Build the text yourself.");
    };
  },
});
