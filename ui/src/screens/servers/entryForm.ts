// A server's entry as the texts of a form, and back.
import type { ServerConfig } from "@/api";

/** An empty list or map is left out on the wire. */
export type Entry = Partial<ServerConfig>;

export type EntryForm = ReturnType<typeof toForm>;

const REACH_KEYS = ["command", "args", "env", "cwd", "url", "headers", "oauth", "type"];
const OAUTH_KEYS = ["clientId", "clientSecret", "callbackPort", "callbackUrl", "scope"] as const;

const oauthOf = (entry: Entry) => (entry.oauth ?? {}) as Record<string, string | number | undefined>;
const lines = (text: string) => text.split(/\r?\n/).flatMap((line) => line.trim() || []);
/** As `lines`, but a value in double quotes may run on, as a pasted private key does. */
const pairLines = (text: string) =>
  (text.match(/^[^\n"]*[=:] *"[^\n"]*\n[^"]*" *$|^.+$/gm) ?? []).flatMap((line) => line.trim() || []);

/** A value that a bare line would change is written as a JSON string. */
const quoted = (value: string) => (/^$|^["'\s]|\s$|[\n\r\u2028\u2029]/.test(value) ? toJson(value) : value);
const toJson = (value: string) =>
  JSON.stringify(value)
    .replace(/\u2028/g, "\\u2028")
    .replace(/\u2029/g, "\\u2029");

function unquoted(text: string) {
  const inside = /^(["'])([^]*)\1$/.exec(text)?.[2];
  const isWindowsPath = /^"[A-Za-z]:\\[^\\]/.test(text);
  try {
    return inside === undefined || isWindowsPath ? (inside ?? text) : (JSON.parse(text) as string);
  } catch {
    return inside ?? text;
  }
}

export function toForm(entry: Entry) {
  const pairs = (map: Record<string, string> = {}, joint: string) =>
    Object.entries(map)
      .map(([name, value]) => name + joint + (value && quoted(value)))
      .join("\n");
  const oauth = (key: (typeof OAUTH_KEYS)[number]) => String(oauthOf(entry)[key] ?? "");
  return {
    kind: entry.url === undefined ? "command" : "address",
    command: entry.command ?? "",
    args: (entry.args ?? []).map(quoted).join("\n"),
    env: pairs(entry.env, "="),
    cwd: entry.cwd ?? "",
    url: entry.url ?? "",
    headers: pairs(entry.headers, ": "),
    timeout: String(entry.timeout ?? ""),
    description: entry.description ?? "",
    clientId: oauth("clientId"),
    clientSecret: oauth("clientSecret"),
    callbackPort: oauth("callbackPort"),
    callbackUrl: oauth("callbackUrl"),
    scope: oauth("scope"),
  };
}

/** A text that was not edited keeps its exact value. It throws what to correct. */
export function toEntry(form: EntryForm, earlier: Entry): Entry {
  const before = toForm(earlier);
  function pairs(key: "env" | "headers", pattern: RegExp, shape: string) {
    const pair = (line: string) => {
      const [, name, value = ""] = pattern.exec(line) ?? [];
      if (name === undefined) throw new Error(`Write each ${shape}.`);
      return [name, unquoted(value)] as const;
    };
    return form[key] === before[key] ? earlier[key] : Object.fromEntries(pairLines(form[key]).map(pair));
  }
  function number(key: "timeout" | "callbackPort") {
    if (form[key].trim() === "") return undefined;
    if (!(Number(form[key]) > 0))
      throw new Error(`The ${key === "timeout" ? "timeout" : "port"} must be a number above 0.`);
    return Number(form[key]);
  }
  const text = (key: keyof EntryForm) => (form[key] === before[key] ? form[key] : form[key].trim()) || undefined;
  // An entry with both a command and an address, or with a wrong type, is put right by saving it.
  const fitsType = earlier.type === undefined || (form.kind === "command" ? /^stdio$/ : /http$/i).test(earlier.type);
  const keepsReach = form.kind === before.kind && fitsType && !(earlier.command && earlier.url);
  const kept = Object.fromEntries(Object.entries(earlier).filter(([key]) => keepsReach || !REACH_KEYS.includes(key)));
  const shared = { ...kept, timeout: number("timeout"), description: text("description") };
  if (form.kind === "command") {
    return {
      ...shared,
      command: text("command"),
      args: form.args === before.args ? earlier.args : lines(form.args).map(unquoted),
      env: pairs("env", /^(?:export )?([^=]+?)\s*=\s*([^]*)$/, "variable as NAME=value"),
      cwd: text("cwd"),
    };
  }
  const edited = OAUTH_KEYS.map((key) => [key, key === "callbackPort" ? number(key) : text(key)] as const);
  const settings = Object.entries({ ...oauthOf(earlier), ...Object.fromEntries(edited) }).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, value] as const],
  );
  return {
    ...shared,
    url: text("url"),
    headers: pairs("headers", /^([^:=\s]+)\s*[:=]\s*([^]*)$/, "header as Name: value"),
    oauth: settings.length > 0 ? Object.fromEntries(settings) : undefined,
  };
}
