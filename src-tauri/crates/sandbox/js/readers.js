// `extract`, `classify`, `readSource` and `models`.

import { call, lookUp, loosely, rejecting } from "calls.js";
import { isRecord, kindOf, stringify } from "json.js";
import { readImage } from "output.js";
import { ToolResult } from "result.js";

const { Kind } = import.meta.native;

const isReference = (text) => text.length === 39 && /^source:[0-9a-f]{32}$/.test(text);

/** `{file, text}` for an image block, a resource block, or a resource that was read. The text is base64. */
function fileIn(input) {
  const part = input?.type === "resource" ? input.resource : input?.contents?.length === 1 ? input.contents[0] : input;
  const isResource = typeof part?.uri === "string";
  const text = part?.type === "image" ? part.data : isResource ? part.blob : undefined;
  return typeof text === "string" ? { file: { uri: part.uri, mimeType: part.mimeType }, text } : undefined;
}

/** `{source}`, `{text}` or a file, or nothing if `input` is none of a tool's result, a string and a file's block. */
function readerInput(input) {
  if (typeof input === "string") return isReference(input) ? { source: input } : { text: input };
  const source = ToolResult.sourceOf(input);
  if (source === undefined) return fileIn(input);
  ToolResult.throwIfError(input);
  return { source };
}

const nameOf = (model) =>
  typeof model?.provider === "string" && typeof model.id === "string" ? `${model.provider}/${model.id}` : model;

export const extract = rejecting((input, fields, options) => {
  const read = readerInput(input);
  if (!read)
    throw new TypeError(`extract() reads a tool's result, a file's block, a string or a source reference, not ${kindOf(input)}.`);
  options ??= {};
  if (!isRecord(options)) throw new TypeError(`The options of extract() are an object, not ${kindOf(options)}.`);
  const head = { source: read.source, file: read.file, fields, options: { ...options, model: nameOf(options.model) } };
  return call(Kind.Extract, stringify(head), read.text ?? "");
});

export const readSource = rejecting((reference) => {
  const source = ToolResult.sourceOf(reference) ?? reference;
  if (typeof source !== "string") throw new TypeError(`readSource() takes a source reference, not ${kindOf(source)}.`);
  return call(Kind.ReadSource, source, "");
});

function ask(model, state, questions, images, options) {
  const read = readerInput(state);
  if (!read && !isRecord(state) && !Array.isArray(state)) {
    throw new TypeError(`The state to classify is an object, a string or a tool's result, not ${kindOf(state)}.`);
  }
  const { source, file } = read ?? {};
  const head = { model, source, file, isJson: !read, questions, images: images?.map(readImage), fresh: Boolean(options?.fresh) };
  return call(Kind.Classify, stringify(head), read ? (read.text ?? "") : stringify(state));
}

export const classify = rejecting((state, questions, options) => ask(undefined, state, questions, undefined, options));

const modelFunctions = {
  getModelsOfType: lookUp("getModelsOfType"),
  getAvailableOfType: lookUp("getAvailableOfType"),
  getModelOfType: lookUp("getModelOfType"),

  classify: rejecting((model, context, options) => {
    const name = nameOf(model);
    if (typeof name !== "string") {
      throw new TypeError(
        `models.classify() takes a classifier first, not ${kindOf(model)}. getModelOfType() gives undefined ` +
          'for an unknown model; models.getAvailableOfType("classifier") lists those that you can use.',
      );
    }
    if (!isRecord(context)) throw new TypeError(`models.classify() takes {state, questions}, not ${kindOf(context)}.`);
    return ask(name, context.state, context.questions, context.images, options);
  }),

  async generateImages() {
    throw new Error("Readback does not generate images. Call an MCP tool that does, and show its result with image().");
  },
};

export const models = new Proxy(modelFunctions, {
  get(base, key) {
    if (typeof key === "symbol" || key in base || key === "then" || key === "toJSON") return base[key];
    const names = Object.keys(base);
    const meant = names.find((name) => loosely(name) === loosely(key));
    if (!meant) throw new TypeError(`models.${key} does not exist. It has ${names.join(", ")}.`);
    return base[meant];
  },
});
