// What the form holds, and its way to and from a batch's task.
import type { BatchTask, Fields, FieldSpec, FieldType, Question } from "@/api";
import { jsonText } from "../review/values";

export type FieldDraft = Omit<FieldSpec, "columns"> & { name: string; columns?: FieldDraft[] };

export interface QuestionDraft {
  name: string;
  type: Question["type"];
  instructions: string;
  /** One a line: a label with an optional `: meaning`, or a level. */
  criteria: string;
}

export interface TaskDraft {
  kind: "fields" | "question";
  fields: FieldDraft[];
  question: QuestionDraft;
  /** The form shows one question. These are a collection's others, which it leaves as they are. */
  others?: Record<string, Question>;
}

/** Every type, in the order of the menus. */
const CAN_BE_COLUMN: Record<FieldType, boolean> = {
  text: true,
  number: true,
  integer: true,
  money: true,
  date: true,
  time: true,
  datetime: true,
  duration: true,
  list: false,
  "list.number": false,
  "list.date": false,
  table: false,
};

export const FIELD_TYPES = Object.keys(CAN_BE_COLUMN) as FieldType[];
export const COLUMN_TYPES = FIELD_TYPES.filter((type) => CAN_BE_COLUMN[type]);

export const BLANK_FIELD: FieldDraft = { name: "", type: "text" };

export const BLANK_TASK: TaskDraft = {
  kind: "fields",
  fields: [BLANK_FIELD],
  question: { name: "answer", type: "bool", instructions: "", criteria: "" },
};

function byName<Value>(entries: [string, Value][], noun: string): Record<string, Value> {
  const twice = entries.find(([name], index) => entries.findIndex(([other]) => other === name) < index);
  if (twice) throw new Error(`Two ${noun}s are named "${twice[0]}". Rename one.`);
  return Object.fromEntries(entries);
}

function toQuestion({ type, instructions, criteria }: QuestionDraft): Question {
  if (instructions.trim() === "") throw new Error("Write the question.");
  if (type === "bool") return { type, instructions, criteria: {} };
  const lines = criteria
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.length < 2) throw new Error(`Give at least two ${type === "score" ? "levels" : "labels"}, one a line.`);
  if (type === "score") return { type, instructions, criteria: lines };
  const labels = lines.map((line): [string, string] => {
    const [label = "", ...meaning] = line.split(/:\s/);
    return [label.trim(), meaning.join(": ").trim() || label.trim()];
  });
  return { type, instructions, criteria: byName(labels, "label") };
}

function toFields(drafts: FieldDraft[], noun: string): Fields {
  const used = drafts.filter(({ name, description, type }) => name.trim() || description || type === "table");
  if (used.length === 0 || used.some(({ name }) => !name.trim())) throw new Error(`Give each ${noun} a name.`);
  const specs = used.map(({ name, description, columns = [], ...spec }): [string, FieldSpec] => [
    name.trim(),
    {
      ...spec,
      description: description?.trim() || undefined,
      columns: spec.type === "table" ? toFields(columns, "column") : undefined,
    },
  ]);
  return byName(specs, noun);
}

const fromFields = (fields: Fields): FieldDraft[] =>
  Object.entries(fields).map(([name, { columns, ...spec }]) => ({
    ...spec,
    name,
    columns: columns && fromFields(columns),
  }));

/** It throws a sentence that says what is missing. */
export function toTask({ kind, fields, question, others }: TaskDraft): BatchTask {
  if (kind === "question")
    return { questions: { [question.name.trim() || "answer"]: toQuestion(question), ...others } };
  return { fields: toFields(fields, "field") };
}

export function fromTask(task: BatchTask): TaskDraft {
  if ("fields" in task) return { ...BLANK_TASK, fields: fromFields(task.fields) };
  const [[name, question] = [], ...others] = Object.entries(task.questions);
  if (name === undefined || !question) return BLANK_TASK;
  const lines =
    question.type === "score"
      ? question.criteria.map(jsonText)
      : Object.entries(question.criteria ?? {}).map(([label, meaning]) =>
          meaning === label ? label : `${label}: ${jsonText(meaning)}`,
        );
  const instructions = jsonText(question.instructions);
  return {
    ...BLANK_TASK,
    kind: "question",
    question: { name, type: question.type, instructions, criteria: lines.join("\n") },
    others: others.length > 0 ? Object.fromEntries(others) : undefined,
  };
}
