// `text`, `image` and `console`.

import { stringify } from "json.js";
import { describeLastMiss } from "result.js";

const { native } = import.meta;
const { Kind } = native;

function show(value) {
  if (typeof value !== "object" || value instanceof Error) return String(value);
  return stringify(value) ?? String(value);
}

/** Never throws, so that a log line cannot fail a script. */
function showAnyhow(value) {
  try {
    return show(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

export function describeThrown(thrown) {
  const described = (thrown instanceof Error ? "" : "Error: ") + showAnyhow(thrown);
  const miss = /^TypeError: .*(undefined|not iterable)/.test(described) && describeLastMiss();
  if (miss) return `${described}. ${miss}`;
  if (/^TypeError: cannot convert bigint/i.test(described)) {
    return `${described}. An integer past 2^53 in JSON is a BigInt: pass it to Number() if it may be rounded.`;
  }
  const early = /^ReferenceError: (\w+) is not initialized$/.exec(described)?.[1];
  const hidesGlobal = early !== undefined && Object.hasOwn(globalThis, early);
  return hidesGlobal ? `${described}. The script's own variable hides the global ${early}: rename it.` : described;
}

export function text(value) {
  native.print(Kind.Text, "", show(value));
}

function log(...values) {
  native.print(Kind.Console, "", values.map(showAnyhow).join(" "));
}

export const console = { log, info: log, warn: log, error: log, debug: log, dir: log, table: log };

/** The `{data, mimeType}` of a data URL, an `{image_url}` or an image block. */
export function readImage(value) {
  const url = typeof value === "string" ? value : (value?.image_url?.url ?? value?.image_url);
  if (/^https?:/i.test(url)) throw new TypeError("An image cannot be a remote URL. Pass a base64 data: URL.");
  const written =
    typeof url === "string" ? /^data:[^,]*;base64,/i.test(url) && url.slice(url.indexOf(",") + 1) : value?.data;
  if (typeof written !== "string") {
    throw new TypeError('An image is a base64 data: URL, {image_url}, or a block {type: "image", data, mimeType}.');
  }
  const data = written.includes("\n") ? written.replace(/\s/g, "") : written;
  const mimeType = native.imageType(data);
  if (!mimeType) throw new TypeError("The image's data is not a PNG, JPEG, GIF or WebP image in base64.");
  return { data, mimeType };
}

export function image(value) {
  const { data, mimeType } = readImage(value);
  native.print(Kind.Image, mimeType, data);
}
