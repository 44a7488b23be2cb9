import { expect, test } from "vitest";
import { matching } from "./matching";

const group = (name: string, titles: string[], deliberate = false) => ({
  id: name,
  name,
  actions: titles.map((title) => ({ title, deliberate, run: () => {} })),
});
const GROUPS = [
  group("Question", ["Allow once", "Allow for this session"], true),
  group("Session", ["Summarise the earlier messages", "Rename"]),
  group("Window", ["Use the dark theme", "Next session"]),
];
const titles = (search: string) => matching(GROUPS, search).flatMap(({ actions }) => actions.map(({ title }) => title));

test("words match by their starts, in the title before the group's name", () => {
  expect(titles("theme")).toEqual(["Use the dark theme"]);
  expect(titles("Theme da")).toEqual(["Use the dark theme"]);
  expect(titles("session")).toEqual(["Next session", "Summarise the earlier messages", "Rename"]);
});

test("an answer to a question comes first only when it is typed", () => {
  expect(titles("")[0]).toBe("Summarise the earlier messages");
  expect(titles("allow sess")).toEqual(["Allow for this session"]);
});
