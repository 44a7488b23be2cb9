import { useEffect, useState } from "react";
import { call, type ReplyProgress, type TurnActivity } from "@/api";
import { Button, Notice, Spinner } from "@/components";
import { useConversation, useTranscript } from "./conversation";
import { GrowingMarkdown } from "./GrowingMarkdown";
import { Reasoning } from "./parts";
import { readablePartialArguments } from "./partialArguments";

const ACTIVITIES: Record<TurnActivity, string | undefined> = {
  preparing: "Getting ready…",
  summarising: "Summarising the earlier messages…",
  replying: "Waiting for the model…",
  calling: undefined,
};
const LINES_OF_A_CALL = 8;
const NOTABLE_SILENCE_SECONDS = 20;
const ASIDES = ["corrections", "replay", "summary", "notice"];

/** The reply that is on its way. */
export function LiveReply() {
  const turn = useTranscript((state) => state.turn);
  if (!turn) return <Unanswered />;
  const { activity, progress, sequence } = turn;
  const pieces = activity === "summarising" ? progress.filter(({ type }) => type === "retry") : progress;
  return (
    <div className="live-reply">
      {pieces.map((piece, index) => {
        switch (piece.type) {
          case "text":
            return <GrowingMarkdown key={index} text={piece.text} />;
          case "reasoning":
            return <Reasoning key={index} text={piece.text} streaming={index === pieces.length - 1} />;
          case "toolCall":
            return <CallBeingWritten key={index} name={piece.name} json={argumentsOf(pieces, piece.block)} />;
          case "retry":
            return <Retry key={`retry ${piece.number}`} {...piece} />;
          default:
            return null;
        }
      })}
      {pieces.length === 0 && ACTIVITIES[activity] && (
        <p className="row faint" role="status">
          <Spinner /> {ACTIVITIES[activity]}
        </p>
      )}
      {activity === "replying" && <Silence key={sequence} after={pieces[0]?.type === "retry" ? pieces[0].waitMs : 0} />}
    </div>
  );
}

/** Counts the time since it appeared, less the `after` milliseconds in which nothing could come. */
function Silence({ after }: { after: number }) {
  const { session } = useConversation();
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const since = Date.now() + after;
    const timer = setInterval(() => setSeconds(Math.floor((Date.now() - since) / 1000)), 1000);
    return () => clearInterval(timer);
  }, [after]);
  async function askAgain() {
    await call("stop_turn", { session });
    await call("retry_turn", { session });
  }
  if (seconds < NOTABLE_SILENCE_SECONDS) return null;
  return (
    <p className="row small faint">
      The model has sent nothing for {seconds} s. It may be thinking, or the connection may have stalled.
      <Button size="small" onClick={askAgain}>
        Ask again now
      </Button>
    </p>
  );
}

/** A turn that goes on in another process, or that a crash of the first release cut short. */
function Unanswered() {
  const { session } = useConversation();
  const last = useTranscript((state) => state.messages.findLast(({ body }) => !ASIDES.includes(body.type))?.body);
  if (last?.type !== "user" && last?.type !== "toolResult" && !(last?.type === "assistant" && !last.totals))
    return null;
  return (
    <p className="row small faint">
      This turn has not ended.
      <Button size="small" onClick={() => call("retry_turn", { session })}>
        Go on
      </Button>
    </p>
  );
}

const argumentsOf = (pieces: ReplyProgress[], block: number) =>
  pieces.map((piece) => (piece.type === "arguments" && piece.block === block ? piece.text : "")).join("");

function CallBeingWritten({ name, json }: { name: string; json: string }) {
  const lastLines = readablePartialArguments(json).slice(-2000).split("\n").slice(-LINES_OF_A_CALL).join("\n");
  return (
    <section className="card run-card">
      <header>
        <Spinner />
        <h3>{name === "codemode" ? "Writing a script" : `Calling ${name}`}</h3>
      </header>
      {lastLines && <pre className="run-card-text">{lastLines}</pre>}
    </section>
  );
}

function Retry({ number, waitMs, cause }: Extract<ReplyProgress, { type: "retry" }>) {
  const { session } = useConversation();
  const [secondsLeft, setSecondsLeft] = useState(Math.ceil(waitMs / 1000));
  useEffect(() => {
    if (secondsLeft <= 0) return;
    const timer = setTimeout(() => setSecondsLeft(secondsLeft - 1), 1000);
    return () => clearTimeout(timer);
  }, [secondsLeft]);
  return (
    <Notice
      tone="warning"
      actions={
        <Button size="small" keys="escape" onClick={() => call("stop_turn", { session })}>
          Cancel
        </Button>
      }
    >
      {cause}
      {"\n"}Retry {number} {secondsLeft > 0 ? `in ${secondsLeft} s` : "is under way"}.
    </Notice>
  );
}
