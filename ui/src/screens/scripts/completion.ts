// Completion in a script: the connected tools, their arguments, and the script's globals.
import { snippetCompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { syntaxTree } from "@codemirror/language";
import { useMemo } from "react";
import { useQuery, type ToolCompletion } from "@/api";

interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
}

const WORD = /^[\w$]*$/;

const offer = (label: string, template: string, info: string) =>
  snippetCompletion(template, { label, info, type: template.includes("(") ? "function" : "variable" });

const GLOBALS = [
  offer("tools", "tools", "Every connected tool."),
  offer("inputs", "inputs", "The values given for this run."),
  offer("models", "models", "Lists classifiers, and runs a chosen one."),
  offer(
    "extract",
    'extract(${input}, { ${name}: "${text}" })',
    "Reads typed fields from a result, a text or a source.",
  ),
  offer(
    "classify",
    'classify(${state}, { ${id}: { type: "choice", instructions: "${question}", criteria: { ${label}: "${meaning}" } } })',
    "Asks the default classifier.",
  ),
  offer("readSource", "readSource(${reference})", "The text of a saved source."),
  offer("runScript", 'runScript("${name}", { ${} })', "Runs a saved script, and gives its result."),
  offer("readScript", 'readScript("${name}")', "A saved script's code."),
  offer("readSkill", 'readSkill("${name}")', "A skill's text, or one of its files."),
  offer("openFields", "openFields()", "The session's fields that wait for a review."),
  offer("readCollection", 'readCollection("${name}")', "A collection's rows, with reviews applied."),
  offer("api", 'api("${name}")', "TypeScript signatures for a server, a tool or a search."),
  offer("searchTools", 'searchTools("${query}")', "The tools that best match some words."),
  offer("describeTool", 'describeTool("${name}")', "One tool's description and signature."),
  offer("describeNamespace", 'describeNamespace("${server}")', "A server's instructions and tools."),
  offer("ALL_TOOLS", "ALL_TOOLS", "Every tool's name and description."),
  offer("store", 'store("${key}", ${value})', "Keeps a JSON value for later runs."),
  offer("load", 'load("${key}")', "A value that an earlier run stored."),
  offer("text", "text(${value})", "Adds text to the output."),
  offer("image", "image(${block})", "Adds an image to the output."),
  offer("exit", "exit()", "Ends the script, as a success."),
];

const MODELS = [
  offer("classify", "classify(${model}, { state: ${state}, questions: ${questions} })", "Runs a chosen classifier."),
  offer("getAvailableOfType", 'getAvailableOfType("classifier")', "The models whose provider has its key."),
  offer("getModelsOfType", 'getModelsOfType("classifier")', "Every known model of a type."),
  offer("getModelOfType", 'getModelOfType("classifier", "${provider}", "${id}")', "One model, or undefined."),
];

const keyOf = (name: string) => (/^[a-z_$][\w$]*$/i.test(name) ? name : JSON.stringify(name));

function toolOption({ name, description, schema }: ToolCompletion): Completion {
  const required = ((schema as Schema).required ?? []).filter((key) => keyOf(key) === key && !key.includes("$"));
  const fields = required.map((key) => `${key}: \${${key}}`).join(", ");
  return snippetCompletion(`${name}({ ${fields || "${}"} })`, { label: name, info: description, type: "method" });
}

function argumentOptions({ properties = {}, required = [] }: Schema): Completion[] {
  return Object.entries(properties).map(([name, property]) => ({
    label: name,
    apply: `${keyOf(name)}: `,
    type: "property",
    detail: (property.enum?.map((option) => JSON.stringify(option)) ?? [property.type ?? []].flat()).join(" | "),
    info: property.description,
    boost: required.includes(name) ? 99 : 50,
  }));
}

/** The tool whose object of arguments the caret is directly in. */
function toolBeingCalled({ state, pos }: CompletionContext) {
  let node = syntaxTree(state).resolveInner(pos, -1);
  while (node.parent && node.name !== "ObjectExpression") node = node.parent;
  const callee = node.parent?.name === "ArgList" ? node.parent.prevSibling : null;
  return callee && /^tools\.([\w$]+)$/.exec(state.sliceDoc(callee.from, callee.to))?.[1];
}

function complete(tools: ToolCompletion[], context: CompletionContext) {
  if (/String|Comment/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name)) return null;
  const word = context.matchBefore(/[\w$]*/) ?? { from: context.pos, text: "" };
  const before = context.state.sliceDoc(Math.max(0, word.from - 200), word.from);
  const found = (options: Completion[]) => ({ from: word.from, options, validFor: WORD });

  if (/\btools\.$/.test(before)) return found(tools.map(toolOption));
  if (/\bmodels\.$/.test(before)) return found(MODELS);
  if (before.endsWith(".") || (word.text === "" && !context.explicit)) return null;
  const called = /[{,]\s*$/.test(before) && toolBeingCalled(context);
  const tool = tools.find(({ name }) => name === called);
  return found(tool ? argumentOptions(tool.schema as Schema) : GLOBALS);
}

/** Extensions for a `Code` editor of JavaScript. */
export function useCompletion() {
  const tools = useQuery("tool_completions", {}, { on: ["servers"] }).data;
  return useMemo(() => {
    const autocomplete = (context: CompletionContext) => complete(tools ?? [], context);
    return [javascriptLanguage.data.of({ autocomplete })];
  }, [tools]);
}
