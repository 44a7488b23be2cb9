import { expect, test } from "vitest";
import { markdownBlocks } from "./markdownBlocks";

test("code and indented continuations stay in one piece", () => {
  const blocks = ["Intro\n", "````md\n```\n\ninner\n```\n````\n", "- item\n\n  more\n", "```js\nopen\n\nstill"];
  expect(markdownBlocks(blocks.join("\n"))).toEqual(blocks);
});
