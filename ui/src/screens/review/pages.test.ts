import { expect, test } from "vitest";
import type { PageWord } from "@/api";
import { boxesOf, selectionOf, wordsIn } from "./pages";

// Two address blocks side by side, whose lines alternate in the text.
const words: PageWord[] = [
  { text: "Oak", span: [0, 3], bounds: [0, 0, 30, 10] },
  { text: "Ltd", span: [4, 7], bounds: [35, 0, 60, 10] },
  { text: "Elm", span: [9, 12], bounds: [200, 0, 230, 10] },
  { text: "Leeds", span: [13, 18], bounds: [0, 10, 50, 20] },
];

test("a span gets one box a line", () => {
  expect(boxesOf(words, [4, 18])).toEqual([
    [35, 0, 230, 10],
    [0, 10, 50, 20],
  ]);
});

test("a drag takes one block, and not the line that it grazes", () => {
  const dragged = (bottom: number) => selectionOf(words, wordsIn(words, [5, 5, 55, bottom]));
  expect(dragged(11)).toEqual({ text: "Oak Ltd", spans: [[0, 7]] });
  expect(dragged(16)).toEqual({
    text: "Oak Ltd Leeds",
    spans: [
      [0, 7],
      [13, 18],
    ],
  });
});
