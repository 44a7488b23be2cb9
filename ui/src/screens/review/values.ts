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
  unread: { label: "Not read", explanation: "Part of the source could not be read, so the value may be there." },
  unparsed: { label: "Not understood", explanation: "The label is there, but its value does not read as this type." },
  illegible: { label: "Hard to read", explanation: "These words may be misread. Check them against the page." },
  incomplete: { label: "Check failed", explanation: "A row of the table may be missing, doubled or misread." },
  reviewed_before: {
    label: "Reviewed before",
    explanation: "This was your value under another description or reference date, and the reader now says otherwise.",
  },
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

/** Whether there is something to accept. "It is not there" counts, unless the reader is in doubt of that. */
export const offersGuess = ({ state, doubt, judged }: ReviewField) =>
  state !== "unreadable" &&
  state !== "rejected" &&
  (judged.guess !== null || state !== "uncertain" || doubt === "reviewed_before");

/** The verdict, or else the reader's guess, accepted or not. */
export const shownValue = (field: ReviewField): unknown => (isReviewed(field) ? field.value : field.judged.guess);

export const isList = (ask: Asked) => "field" in ask && ask.field.type.startsWith("list");

export const isTable = (ask: Asked) => "field" in ask && ask.field.type === "table";

/** In place of a table's rows, which are fetched by the page, the window gets their number. */
export const isRowCount = (value: unknown): value is { rows: number } =>
  typeof value === "object" &&
  value !== null &&
  Object.keys(value).join() === "rows" &&
  "rows" in value &&
  typeof value.rows === "number";

export const isScale = (ask: Asked) => "question" in ask && ask.question.type === "score";

/** The key that picks a candidate: its place from 1, or on a scale its level. */
export const candidateDigit = ({ ask, judged }: ReviewField, index: number) =>
  isScale(ask) ? Number(judged.candidates[index]?.value) : index + 1;

/** A question's instructions and criteria may be any JSON. */
export const jsonText = (json: unknown) =>
  typeof json === "string" ? json : json === null ? "" : JSON.stringify(json);

const DAY_IN_WORDS = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

/** A date with its month's name, so that 02-04 is not taken for 04-02. */
export function dateInWords(value: unknown, ask: Asked): string | undefined {
  const day = "field" in ask && ask.field.type === "date" && typeof value === "string" ? Date.parse(value) : NaN;
  return Number.isNaN(day) ? undefined : DAY_IN_WORDS.format(day);
}

/** What was asked, in a few words. */
export const describeAsk = (ask: Asked) =>
  "field" in ask
    ? [ask.field.type, ask.field.description].filter(Boolean).join(" · ")
    : jsonText(ask.question.instructions);

/** Of a file's path, only its name. Any other title is a label, or the start of a text. */
export const shortTitle = (title: string) =>
  /^[^\n"]*[\\/][^\n"]*\.[a-z]\w{0,4}$/i.test(title) ? fileName(title) : title;
