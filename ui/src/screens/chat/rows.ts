// A branch's messages and runs as the rows of the conversation.
import type { ChatToolCall, MessageView, RunSummary } from "@/api";

export type Row =
  /** `reply` is the first message of the turn's answer, which "Try again" replaces. */
  | { type: "message"; key: string; message: MessageView; reply?: MessageView }
  /** A call of the model's, or a run that a person or another agent started. `run` is the newest of its replays. */
  | { type: "run"; key: string; call?: ChatToolCall; result?: MessageView; run?: RunSummary };

export function rowsOf(messages: MessageView[], runs: RunSummary[]): Row[] {
  const newest = new Map(runs.map((run) => [run.root, run]));
  const replays = runs.filter((run) => run.replayOf !== null);
  const firstRuns = new Map<string | null, RunSummary[]>();
  for (const run of runs)
    if (run.id === run.root) firstRuns.set(run.message, [...(firstRuns.get(run.message) ?? []), run]);

  const rows: Row[] = [];
  const addOwnRuns = (message: string | null) => {
    for (const run of firstRuns.get(message) ?? [])
      if (run.toolCall === null || message === null) rows.push({ type: "run", key: run.id, run: newest.get(run.id) });
  };
  if (!messages[0]?.parent) addOwnRuns(null);

  const unanswered = new Map<string, Row & { type: "run" }>();
  let reply: MessageView | undefined;
  for (const message of messages) {
    const { id, body } = message;
    if (body.type === "user") reply = undefined;
    if (body.type === "assistant" || body.type === "interrupted") reply ??= message;
    if (body.type === "toolResult") {
      const row = unanswered.get(body.callId);
      if (row) row.result = message;
    } else {
      const endsTurn = "totals" in body && body.totals !== null;
      if (endsTurn || hasSomethingToShow(message)) rows.push({ type: "message", key: id, message, reply });
      if (endsTurn) reply = undefined;
    }
    for (const call of body.type === "assistant" ? body.blocks : []) {
      if (call.type !== "toolCall") continue;
      const first = firstRuns.get(id)?.find((run) => run.toolCall === call.id);
      // A replay that the model asked for is kept with the first run. Some providers use a call's id again.
      const replay = () => replays.find((run) => run.toolCall === call.id && run.startedAt >= message.createdAt);
      const row: Row = { type: "run", key: `${id} ${call.id}`, call, run: first ? newest.get(first.id) : replay() };
      unanswered.set(call.id, row);
      rows.push(row);
    }
    addOwnRuns(id);
  }
  return rows;
}

const hasSomethingToShow = ({ body, alternatives }: MessageView) =>
  body.type !== "assistant" || alternatives.length > 0 || body.blocks.some((block) => block.type !== "toolCall");

/** The row that shows a message, or the first of its calls. */
export const indexOfMessage = (rows: Row[], id: string) =>
  rows.findIndex((row) => row.key.startsWith(id) || (row.type === "run" && row.result?.id === id));
