import { expect, test } from "vitest";
import type { Event, MessageView } from "@/api";
import { readablePartialArguments } from "./partialArguments";
import { apply, type Transcript } from "./transcript";

const session = "s";
const piece = (sequence: number, text: string): Event => ({
  type: "replyProgress",
  session,
  sequence,
  progress: { type: "text", block: 0, text },
});
const added = (id: string, parent: string | null): Event => ({
  type: "messageAdded",
  session,
  message: { id, parent } as MessageView,
});
const loaded: Transcript = {
  messages: [{ id: "a", parent: null } as MessageView],
  runs: [],
  tallies: {},
  turn: { activity: "replying", progress: [{ type: "text", block: 0, text: "one two " }], sequence: 2 },
};
const after = (events: Event[]) => events.reduce<Transcript | undefined>((so, event) => so && apply(so, event), loaded);

test("a reply reads the same whichever of its events the loaded state already held", () => {
  const events: Event[] = [
    { type: "turnStarted", session },
    added("a", null),
    { type: "turnActivity", session, activity: "replying" },
    piece(1, "one "),
    piece(2, "two "),
    piece(3, "three"),
  ];
  for (const start of events.keys()) {
    expect(after(events.slice(start))?.turn?.progress).toEqual([{ type: "text", block: 0, text: "one two three" }]);
    expect(after(events.slice(start))?.messages).toEqual(loaded.messages);
  }
});

test("a retry voids the words before it, and the next words replace it", () => {
  const retry = { type: "retry", number: 1, waitMs: 5, cause: "Busy." } as const;
  const retrying: Event = { type: "replyProgress", session, sequence: 3, progress: retry };
  expect(after([retrying])?.turn?.progress).toEqual([retry]);
  expect(after([retrying, piece(4, "anew")])?.turn?.progress).toEqual([{ type: "text", block: 0, text: "anew" }]);
});

test("a message that does not continue the branch asks for a fresh load", () => {
  expect(after([added("c", "b")])).toBeUndefined();
});

test("a script cut at any point reads as its own start", () => {
  const code = 'const a = "x\\y";\n// \u0001 é\nreturn a;';
  const json = JSON.stringify({ code });
  for (let cut = '{"code":"'.length; cut <= json.length; cut++)
    expect(code.startsWith(readablePartialArguments(json.slice(0, cut)))).toBe(true);
  expect(readablePartialArguments(json)).toBe(code);
});
