import { CirclePause, PanelRight, Square } from "lucide-react";
import { memo, useState, type ReactNode } from "react";
import { call as command, useEvents, useQuery } from "@/api";
import type { ChatToolCall, MessageView, RunSummary, Tally, ToolProgress } from "@/api";
import { navigate } from "@/app/routes";
import { Button, Disclosure, Progress } from "@/components";
import { Highlighted } from "@/components/Markdown";
import { useOpenPrompts } from "@/components/Prompt";
import { plural } from "@/lib/format";
import { CALL_LOOKS, describeRun, RUN_LOOKS, StatusBadge } from "@/screens/inspector/status";
import { OutOfDate } from "@/screens/review/OutOfDate";
import { RunFields } from "@/screens/review/RunFields";
import { callText, scriptText } from "./callText";
import { useConversation, useTranscript } from "./conversation";
import { Downloads } from "./Downloads";
import { Picture, useWhole } from "./parts";

const NOT_STARTED = { word: "In line", tone: "neutral", icon: CirclePause } as const;
const GLIMPSE_CHARACTERS = 300;

interface RunCardProps {
  /** The model's call and what it was told, unless a person started the run. */
  call?: ChatToolCall;
  result?: MessageView;
  run?: RunSummary;
  inspected?: string;
}

/** One run: its script, its calls as they happen, its result and its cost. */
export const RunCard = memo(function RunCard({ call, result, run, inspected }: RunCardProps) {
  const { session } = useConversation();
  const isRunning = run?.status === "running";
  const liveTally = useTranscript((state) => (run && isRunning ? state.tallies[run.id] : undefined));
  const turnGoesOn = useTranscript((state) => state.turn !== null);
  const isWaiting = useOpenPrompts().some((prompt) => prompt.run === run?.id);
  const told = result?.body.type === "toolResult" ? result.body : undefined;
  const toldGlimpse = told?.text.replace(/^Script (completed|failed)\n(Wall time [^]*?\nOutput:\n?)?/, "");
  // What the model was told is about the run that it asked for, and not about a later replay.
  const ownRun = run && (!call || run.replayOf) ? run.id : undefined;
  const isToldOwnRun = ownRun !== undefined && told?.run === ownRun;
  const preview = useQuery("run_preview", ownRun ? { run: ownRun } : undefined, {
    on: [(event) => event.type === "runEnded" && event.run.id === ownRun],
  }).data;

  const lookWithNoRun = told ? RUN_LOOKS.failed : turnGoesOn ? NOT_STARTED : RUN_LOOKS.interrupted;
  const look = isWaiting ? CALL_LOOKS.waiting : run ? RUN_LOOKS[run.status] : lookWithNoRun;
  const tally = liveTally ?? run?.tally;
  const asked = preview?.script ? scriptText(preview.script) : call && callText(call);
  const error = run?.status === "failed" ? run.error : null;
  const title = call ? (call.name === "codemode" ? "Script" : call.name) : run?.title;
  const isInspected = run !== undefined && run.id === inspected;

  return (
    <section className="card run-card" aria-label={title} data-inspected={isInspected || undefined}>
      <header>
        <h3 className="truncate">{title}</h3>
        <StatusBadge {...look} />
        <span className="grow truncate small faint numeric">
          {run?.replayOf && "Replay · "}
          {run && tally && describeRun({ ...run, tally })}
        </span>
        {run && isRunning && (
          <Button size="small" icon={Square} onClick={() => command("stop_run", { run: run.id })}>
            Stop
          </Button>
        )}
        {run && (
          <Button
            size="small"
            variant="ghost"
            icon={PanelRight}
            aria-pressed={isInspected}
            onClick={() =>
              navigate({ screen: "chat", session, run: isInspected ? undefined : run.id }, { replace: true })
            }
          >
            Inspect
          </Button>
        )}
      </header>
      <div className="run-card-body">
        {asked && (
          <Part
            name={asked.name}
            glimpse={asked.glimpse ?? asked.text}
            detail={asked.name === "Arguments" ? undefined : plural(asked.text.trimEnd().split("\n").length, "line")}
          >
            <Highlighted language={asked.language} text={asked.text} />
          </Part>
        )}
        {isRunning && <Underway tally={tally} />}
        {preview?.result && (
          <Part name="Result" glimpse={preview.result}>
            <pre className="well" tabIndex={0}>
              {preview.result}
            </pre>
          </Part>
        )}
        {result && !isToldOwnRun && toldGlimpse && toldGlimpse !== error?.message && (
          <Part name={ownRun ? "First result" : "Result"} glimpse={toldGlimpse}>
            <ToldText result={result} />
          </Part>
        )}
        {result && told && told.images.length > 0 && <ToldImages result={result} />}
        {error && (
          <p className="run-card-error" role="alert">
            {error.line !== null && `Line ${error.line}: `}
            {error.message}
          </p>
        )}
        {run && run.tally.calls > 0 && !isRunning && !isInspected && (
          <>
            <RunFields run={run.id} />
            <OutOfDate run={run.id} />
          </>
        )}
      </div>
    </section>
  );
});

function Part({
  name,
  glimpse,
  detail,
  children,
}: {
  name: string;
  glimpse: string;
  detail?: string;
  children: ReactNode;
}) {
  const summary = (
    <>
      <span className="part-name">{name}</span>
      <code className="grow truncate faint">{glimpse.slice(0, GLIMPSE_CHARACTERS)}</code>
      {detail && <span className="small faint">{detail}</span>}
    </>
  );
  return <Disclosure summary={summary}>{children}</Disclosure>;
}

/** How far a run has come: its downloads, its calls, and what a server says of a long one. */
function Underway({ tally }: { tally?: Tally }) {
  const { session } = useConversation();
  const [reported, setReported] = useState<ToolProgress>();
  useEvents((event) => event.type === "toolProgress" && event.session === session && setReported(event));
  const total = tally?.expected ?? tally?.calls ?? 0;
  return (
    <>
      <Downloads />
      {reported && (
        <p className="small muted truncate">
          {reported.server}: {reported.message ?? [reported.done, reported.total ?? []].flat().join(" of ")}
        </p>
      )}
      {tally && total > 1 && <Progress label="Calls finished" value={tally.finished / total} />}
    </>
  );
}

function ToldText({ result }: { result: MessageView }) {
  const body = useWhole(result, true)?.body;
  return (
    <pre className="well" tabIndex={0}>
      {body?.type === "toolResult" && body.text}
    </pre>
  );
}

function ToldImages({ result }: { result: MessageView }) {
  const body = useWhole(result, true)?.body;
  return (
    <div className="attachments">
      {body?.type === "toolResult" &&
        body.images.map((image, index) => (
          <Picture key={index} image={image} name={`Image ${index + 1} from ${body.name}`} />
        ))}
    </div>
  );
}
