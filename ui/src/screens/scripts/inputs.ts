// The inputs that a script reads, and their values for a run.
import type { InputValue } from "./drafts";

const MEMBER = /(?<![\w$.])inputs\??(?:\.([\p{L}_$][\p{L}\p{N}_$]*)|\.?\[["']([^"'\n]+)["']\])/gu;
const DESTRUCTURED = /\{([^{}]*)\}\s*=\s*inputs(?![\w$.[?])/g;

/** The keys in `inputs.key`, `inputs["key"]` and `const { key } = inputs`. */
export function inputNames(code: string): string[] {
  const members = [...code.matchAll(MEMBER)].map(([, dotted, quoted]) => dotted ?? quoted);
  const bound = [...code.matchAll(DESTRUCTURED)].flatMap(([, list = ""]) =>
    list.split(",").map((binding) => /^\s*([\p{L}_$][\p{L}\p{N}_$]*)/u.exec(binding)?.[1]),
  );
  return [...new Set([...bound, ...members])].filter((name) => name !== undefined);
}

function exactly(name: string) {
  return (_key: string, value: unknown) => {
    if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
    throw new Error(`The input ${name} has a number too long to keep exact. Give it as text.`);
  };
}

/** An empty field is left out, so that the script's own default applies. */
export function readInputs(names: string[], written: Record<string, InputValue>): Record<string, unknown> {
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
