import type { ChatToolCall } from "@/api";

export interface CallText {
  name: string;
  language: string;
  text: string;
  /** What to show while it is folded, if not the text's start. */
  glimpse?: string;
}

export const scriptText = (text: string): CallText => ({ name: "Code", language: "javascript", text });

/** A call's arguments as a person would read them. */
export function callText({ name, arguments: given }: ChatToolCall): CallText {
  const { code, command, path, content } = given as Record<string, unknown>;
  if (name === "codemode" && typeof code === "string") return scriptText(code);
  if (name === "bash" && typeof command === "string") return { name: "Command", language: "bash", text: command };
  if (name === "write" && typeof path === "string" && typeof content === "string")
    return { name: "File", language: /\.(\w+)$/.exec(path)?.[1] ?? "text", text: content, glimpse: path };
  return { name: "Arguments", language: "json", text: JSON.stringify(given, null, 2), glimpse: JSON.stringify(given) };
}
