// JSON handled as text, since `JSON.parse` rounds long integers and drops repeated keys.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{[]\s*[}\]]|[{}[\],:]|[^\s"{}[\],:]+/g;
const opens = (token: string) => token === "{" || token === "[";
const closes = (token: string) => token === "}" || token === "]";

/** Lays valid JSON out over lines, and leaves each value as it was written. */
export function indentJson(json: string): string {
  let depth = 0;
  const lineBreak = () => `\n${"  ".repeat(Math.max(0, Math.min(depth, 40)))}`;
  let laidOut = "";
  for (const [token] of json.matchAll(TOKEN)) {
    depth += opens(token) ? 1 : closes(token) ? -1 : 0;
    if (closes(token)) laidOut += lineBreak() + token;
    else if (opens(token) || token === ",") laidOut += token + lineBreak();
    else laidOut += token === ":" ? ": " : token;
  }
  return laidOut;
}

/** The keys of a JSON object, each with its value's JSON. Anything else has none. */
export function jsonEntries(json: string): [key: string, json: string][] {
  if (!json.trimStart().startsWith("{")) return [];
  const entries: [string, string][] = [];
  let depth = 0;
  let key: string | undefined;
  let valueStart = 0;
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (depth === 1) {
      if (key === undefined) key = JSON.parse(token) as string;
      else if (token === ":") valueStart = index + 1;
      else if (token === "," || token === "}") {
        entries.push([key, json.slice(valueStart, index).trim()]);
        key = undefined;
      }
    }
    depth += opens(token) ? 1 : closes(token) ? -1 : 0;
  }
  return entries;
}

/** A value for a person to read: a string as its text, and the rest as indented JSON. */
export const readableJson = (json: string) => (json.startsWith('"') ? (JSON.parse(json) as string) : indentJson(json));
