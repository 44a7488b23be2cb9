import { expect, test } from "vitest";
import { BLANK_FIELD, BLANK_TASK, fromTask, toTask, type TaskDraft } from "./task";

test("a question survives being saved and loaded", () => {
  const question = {
    name: "mood",
    type: "choice",
    instructions: "How?",
    criteria: "calm\nangry: swears: a lot",
  } as const;
  const draft: TaskDraft = { ...BLANK_TASK, kind: "question", question };
  const criteria = { calm: "calm", angry: "swears: a lot" };
  expect(toTask(draft)).toEqual({ questions: { mood: { type: "choice", instructions: "How?", criteria } } });
  expect(fromTask(toTask(draft))).toEqual(draft);
});

test("an empty row is left out, and a name given twice is refused", () => {
  const total = { name: " total ", type: "money" } as const;
  expect(toTask({ ...BLANK_TASK, fields: [total, BLANK_FIELD] })).toEqual({ fields: { total: { type: "money" } } });
  expect(() => toTask({ ...BLANK_TASK, fields: [total, total] })).toThrow('Two fields are named "total"');
});

test("a table keeps its columns through being saved and loaded, and needs one", () => {
  const task = { fields: { lines: { type: "table", columns: { amount: { type: "money" } } } } } as const;
  expect(toTask(fromTask(task))).toEqual(task);
  expect(() => toTask({ ...BLANK_TASK, fields: [{ name: "lines", type: "table" }] })).toThrow("each column a name");
});
