// What the window holds of a session, and how each event changes it.
import type { Event, MessageView, ReplyProgress, RunSummary, Tally, TurnState } from "@/api";

export interface Transcript {
  /** The loaded end of the current branch, the oldest first. */
  messages: MessageView[];
  /** The oldest first. */
  runs: RunSummary[];
  /** Kept apart from `runs`, so that progress redraws one card and not the list. */
  tallies: Record<string, Tally>;
  turn: TurnState | null;
}

export function sessionOf(event: Event): string | null {
  if (event.type === "runStarted" || event.type === "runEnded") return event.run.session;
  return "session" in event ? event.session : null;
}

/** An event that the loaded state already holds changes nothing. `undefined` means: load the session again. */
export function apply(transcript: Transcript, event: Event): Transcript | undefined {
  const { messages, runs, tallies, turn } = transcript;
  // Whatever progress follows such a clearing is new, whichever sequence the loaded turn had reached.
  const cleared = turn && { ...turn, progress: [], sequence: 0 };
  switch (event.type) {
    case "turnStarted":
      return { ...transcript, turn: { activity: "preparing", progress: [], sequence: 0 } };
    case "turnActivity":
      return { ...transcript, turn: { activity: event.activity, progress: [], sequence: 0 } };
    case "turnEnded":
      return { ...transcript, turn: null };
    case "replyProgress":
      if (!turn || event.sequence <= turn.sequence) return transcript;
      return {
        ...transcript,
        turn: { ...turn, sequence: event.sequence, progress: absorb(turn.progress, event.progress) },
      };
    case "messageAdded":
      if (event.message.parent === (messages.at(-1)?.id ?? null))
        return { ...transcript, messages: [...messages, event.message], turn: cleared };
      return messages.some(({ id }) => id === event.message.id) ? { ...transcript, turn: cleared } : undefined;
    case "branchChanged":
      return undefined;
    case "runStarted":
      return runs.some(({ id }) => id === event.run.id) ? transcript : { ...transcript, runs: [...runs, event.run] };
    case "runEnded":
      return { ...transcript, runs: mergeRuns(runs, [event.run]) };
    case "runProgress":
      return { ...transcript, tallies: { ...tallies, [event.run]: event.tally } };
    default:
      return transcript;
  }
}

/** Where both have a run, `newer` wins. */
export const mergeRuns = (older: RunSummary[], newer: RunSummary[]) => [
  ...new Map([...older, ...newer].map((run) => [run.id, run])).values(),
];

/** Adds the session's `limit` latest runs, which come newest first. `undefined` means that some may lie between. */
export function withLatestRuns({ messages, runs }: Transcript, latest: RunSummary[], limit: number) {
  const known = new Map(runs.map((run) => [run.id, run]));
  if (latest.length === limit && !latest.some(({ id }) => known.has(id))) return undefined;
  const isShown = ({ message }: RunSummary) => message === null || messages.some(({ id }) => id === message);
  const hasEnded = ({ id }: RunSummary) => known.has(id) && known.get(id)?.status !== "running";
  return mergeRuns(runs, latest.filter((run) => isShown(run) && !hasEnded(run)).reverse());
}

function absorb(progress: ReplyProgress[], piece: ReplyProgress): ReplyProgress[] {
  if (piece.type === "retry" || progress[0]?.type === "retry") return [piece];
  const at = progress.findLastIndex((one) => one.type === piece.type && one.block === piece.block);
  const before = progress[at];
  if (!before || !("text" in before) || !("text" in piece)) return [...progress, piece];
  return progress.with(at, { ...before, text: before.text + piece.text });
}
