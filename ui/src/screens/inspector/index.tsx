// One run: its script, its calls, its result, and its weight in the conversation.
import { memo, useEffect, useState } from "react";
import { useQuery, type RunDetail } from "@/api";
import { useActions } from "@/app/actions";
import { Loaded, Notice, Tabs } from "@/components";
import { Prompts } from "@/components/Prompt";
import { OutOfDate } from "../review/OutOfDate";
import { RunFields } from "../review/RunFields";
import { ContextMeter } from "./ContextMeter";
import { showCall } from "./focus";
import { RunHeader, type Edits } from "./RunHeader";
import { RunResult } from "./RunResult";
import { newsOf, startsOrEndsRun } from "./status";
import { Trace } from "./Trace";
import "./inspector.css";

interface InspectorProps {
  run: string;
  /** A call to open. */
  call?: number;
  /** The script in an editor beside it, which need not be shown twice. */
  scriptInView?: string;
  /** What that editor holds, which a replay runs in place of what was recorded. */
  edits?: () => Edits;
  onClose?: () => void;
}

const TABS = [
  { value: "trace", label: "Trace" },
  { value: "result", label: "Result" },
  { value: "context", label: "Context" },
] as const;

export function Inspector({ run, call, scriptInView, edits, onClose }: InspectorProps) {
  const query = useQuery("run_detail", { run }, { on: [newsOf(run), startsOrEndsRun] });
  // A large trace is counted while the rest is drawn.
  useQuery("trace_groups", { run, filter: {} });
  useEffect(() => {
    if (call !== undefined) showCall(run, call);
  }, [run, call]);
  return (
    <section className="fill inspector" aria-label="Inspector">
      <Loaded query={query}>
        {(detail) => (
          <RunView
            key={`${run} ${call}`}
            detail={detail}
            showsScript={detail.script !== scriptInView}
            edits={edits}
            onClose={onClose}
          />
        )}
      </Loaded>
    </section>
  );
}

interface RunViewProps {
  detail: RunDetail;
  showsScript: boolean;
  edits?: () => Edits;
  onClose?: () => void;
}

/** Memoised, so that typing in the editor beside it draws none of it again. */
const RunView = memo(function RunView({ detail, showsScript, edits, onClose }: RunViewProps) {
  const { id: run, session, error, status, tally, message } = detail.summary;
  const [chosen, setChosen] = useState<(typeof TABS)[number]["value"]>();
  const tab = chosen ?? (status === "ok" && tally.calls === 0 ? "result" : "trace");
  // Only a run that belongs to a conversation has a prompt to measure.
  const tabs = TABS.filter(({ value }) => value !== "context" || message !== null);
  useActions(
    "Run",
    tabs.map(({ value, label }) => ({ title: `Show the run's ${label.toLowerCase()}`, run: () => setChosen(value) })),
  );
  return (
    <>
      <RunHeader detail={detail} edits={edits} onClose={onClose} />
      <div className="run-notices">
        <Prompts run={run} />
        {error && status !== "cancelled" && (
          <Notice tone="danger">
            {error.line !== null && <strong>Line {error.line}: </strong>}
            {error.message}
          </Notice>
        )}
        <OutOfDate run={run} />
        <RunFields run={run} />
        {tab === "trace" && detail.value !== null && (
          <button type="button" className="run-value" title="Show the whole result" onClick={() => setChosen("result")}>
            <span className="faint">Returned</span>
            <code className="truncate">{detail.value.slice(0, 300)}</code>
          </button>
        )}
      </div>
      <Tabs label="Parts of the run" value={tab} options={tabs} onValue={setChosen}>
        {tab === "trace" && <Trace detail={detail} showsScript={showsScript} />}
        {tab === "result" && <RunResult detail={detail} />}
        {tab === "context" && <ContextMeter session={session} />}
      </Tabs>
    </>
  );
});
