// The inputs that a script reads, and their values for a run.
import { javascriptLanguage } from "@codemirror/lang-javascript";
import type { ScriptRequest } from "@/api";
import type { InputValue } from "./drafts";

type Node = ReturnType<typeof javascriptLanguage.parser.parse>["topNode"];

const KEY_NODES = ["PropertyName", "VariableDefinition", "String"];

/** The nodes that spell the keys read from `inputs` at this use of it. */
function keysAt(inputs: Node): (Node | null)[] {
  // As in `inputs ?? {}`.
  let value = inputs;
  while (value.parent && ["BinaryExpression", "ParenthesizedExpression"].includes(value.parent.name)) {
    value = value.parent;
  }
  const owner = value.parent;
  if (owner?.name === "MemberExpression" && owner.from === value.from) {
    return [owner.getChild("PropertyName") ?? owner.getChild("String")];
  }
  const pattern = value.prevSibling?.name === "Equals" ? value.prevSibling.prevSibling : null;
  const bindings = pattern?.name === "ObjectPattern" ? pattern.getChildren("PatternProperty") : [];
  return bindings.map(({ firstChild: key }) => (key && KEY_NODES.includes(key.name) ? key : null));
}

/** The keys in `inputs.key`, `inputs["key"]` and `const { key } = inputs`. */
export function inputNames(code: string): string[] {
  const textOf = ({ from, to }: Node) => code.slice(from, to);
  const keys: (Node | null)[] = [];
  javascriptLanguage.parser.parse(code).iterate({
    enter({ name, node }) {
      if (name === "VariableName" && textOf(node) === "inputs") keys.push(...keysAt(node));
    },
  });
  const names = keys.flatMap((key) => (key ? [key.name === "String" ? textOf(key).slice(1, -1) : textOf(key)] : []));
  return [...new Set(names)];
}

function exactly(name: string) {
  return (_key: string, value: unknown) => {
    if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
    throw new Error(`The input ${name} has a number too long to keep exact. Give it as text.`);
  };
}

/** An empty field is left out, so that the script's own default applies. */
export function readInputs(names: string[], written: Record<string, InputValue>): ScriptRequest["inputs"] {
  const filled = Object.entries(written).filter(([name, { text }]) => names.includes(name) && text !== "");
  return Object.fromEntries(
    filled.map(([name, { text, isJson }]) => {
      try {
        return [name, isJson ? JSON.parse(text, exactly(name)) : text];
      } catch (cause) {
        if (!(cause instanceof SyntaxError)) throw cause;
        throw new Error(`The input ${name} is not JSON. Correct it, or give it as text.`, { cause });
      }
    }),
  );
}
