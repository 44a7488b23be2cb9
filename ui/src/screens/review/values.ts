// Values and states, in the words of the Review and Results screens.
import type { Asked, Doubt, FieldState, ReviewField } from "@/api";
import { fileName } from "@/lib/format";

export const DOUBTS: Record<Doubt, { label: string; explanation: string }> = {
  low_confidence: { label: "Low confidence", explanation: "The reader is not sure enough of this guess." },
  not_in_source: { label: "Not in the source", explanation: "The reader gave a value that the source does not hold." },
  hedged: { label: "Hedged", explanation: "The source itself is unsure of it." },
  ambiguous: { label: "Ambiguous", explanation: "These words can be read in more than one way." },
  conflict: { label: "Conflict", explanation: "Two parts of the source disagree." },
  language: { label: "Language", explanation: "The reader does not know the source's language." },
  wrong_type: { label: "Wrong type", explanation: "The reader's answer does not fit the field." },
  required: { label: "Required", explanation: "The field is required, and the reader found nothing." },
  spot_check: { label: "Spot check", explanation: "An accepted value, drawn at random." },
  requested: { label: "Requested", explanation: "You asked to see this answer." },
};

export const STATES: Record<FieldState, string> = {
  accepted: "Accepted",
  absent: "Absent",
  uncertain: "Uncertain",
  rejected: "Wrong type",
  unreadable: "Not entered",
  confirmed: "Confirmed",
  corrected: "Corrected",
};

export const isReviewed = ({ state }: ReviewField) => state === "confirmed" || state === "corrected";

/** The verdict, or else the reader's guess, accepted or not. */
export const shownValue = (field: ReviewField): unknown => (isReviewed(field) ? field.value : field.judged.guess);

export const isList = (ask: Asked) => "field" in ask && ask.field.type.startsWith("list");

/** A value as a person would type it. */
export function valueText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) {
    const items = value.map(valueText);
    return items.some((item) => item.includes(";")) ? JSON.stringify(value) : items.join("; ");
  }
  if (typeof value !== "object") return String(value);
  if (!("amount" in value && "currency" in value)) return JSON.stringify(value);
  return [valueText(value.amount), valueText(value.currency)].join(" ").trim();
}

/** As `valueText`, with a duration's unit or a level's meaning. */
export function describeValue(value: unknown, ask: Asked): string {
  const text = valueText(value);
  if (text === "") return text;
  if ("field" in ask) return ask.field.type === "duration" ? `${text} ${ask.field.unit ?? "seconds"}` : text;
  return ask.question.type === "score" ? `${text} · ${valueText(ask.question.criteria[Number(value)])}` : text;
}

/** What was asked, in a few words. */
export const describeAsk = (ask: Asked) =>
  "field" in ask
    ? [ask.field.type, ask.field.description].filter(Boolean).join(" · ")
    : valueText(ask.question.instructions);

/** Of a full path, only the file's name. */
export const shortTitle = (title: string) => (/^(\/|\\\\|[a-z]:\\)/i.test(title) ? fileName(title) : title);
