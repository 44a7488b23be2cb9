import { Square } from "lucide-react";
import { useState } from "react";
import { call, useQuery, type RunReadings } from "@/api";
import { useActions } from "@/app/actions";
import { navigate } from "@/app/routes";
import { Badge, Button, Loaded, Notice, Progress, Segmented } from "@/components";
import { Downloads } from "../chat/Downloads";
import { describeRun, newsOf, RunBadge } from "../inspector/status";
import { OutOfDate } from "../review/OutOfDate";
import { describeReadings, ReviewButton } from "../review/RunFields";
import { ExportMenu } from "./ExportMenu";
import { isPartlyRead } from "./partlyRead";
import { QueueAnswers } from "./QueueAnswers";
import { ALL_ROWS, TableFilters } from "./TableFilters";
import { ReturnedTable, RunTable } from "./Tables";
import { useRemembered } from "@/lib/useRemembered";

const TABLES = [
  { value: "returned", label: "Returned" },
  { value: "readings", label: "Readings" },
] as const;

export function RunResults({ run, title }: { run: string; title?: string }) {
  const query = useQuery("run_readings", { run }, { on: ["reviews", newsOf(run)] });
  return (
    <Loaded query={query}>{(readings) => <Results readings={readings} title={title ?? readings.run.title} />}</Loaded>
  );
}

function Results({ readings, title }: { readings: RunReadings; title: string }) {
  const { run: summary, tally, returnedRows } = readings;
  const { id: run, session, status, error } = summary;
  const [chosen, setChosen] = useRemembered<"returned" | "readings">(`${run} table`, "returned");
  const [narrowing, setNarrowing] = useRemembered(`${run} narrowing`, ALL_ROWS);
  const [isQueueing, setQueueing] = useState(false);
  const table = returnedRows === null ? "readings" : chosen;
  const isRunning = status === "running";
  const stop = () => call("stop_run", { run });

  useActions("Results", [
    { title: "Review this run's open fields", keys: "r", run: () => navigate({ screen: "review", run }) },
    { title: "Review answers…", enabled: tally.answers > 0, run: () => setQueueing(true) },
    { title: "Inspect this run", keys: "i", run: () => navigate({ screen: "chat", session, run }) },
    { title: "Stop the run", keys: "mod+period", enabled: isRunning, run: stop },
  ]);

  return (
    <div className="fill">
      <div className="results-head">
        <div className="row">
          <h2 className="truncate">{title}</h2>
          {isPartlyRead(summary) ? <Badge tone="warning">Partly read</Badge> : <RunBadge status={status} />}
          <span className="grow" />
          {isRunning && (
            <Button icon={Square} onClick={stop}>
              Stop
            </Button>
          )}
          {tally.answers > 0 && <Button onClick={() => setQueueing(true)}>Review answers…</Button>}
          <ExportMenu
            name={title}
            hasFields={table === "readings"}
            save={(format, path) => call("save_run_export", { run, readings: table === "readings", format, path })}
          />
          <ReviewButton run={run} open={tally.open} />
        </div>
        <p className="small muted">{[describeReadings(readings), describeRun(summary)].filter(Boolean).join(" · ")}</p>
        {isRunning && (
          <Progress label="Progress" value={summary.tally.finished / (summary.tally.expected ?? summary.tally.calls)} />
        )}
        {isRunning && <Downloads />}
        {error && status === "failed" && <Notice tone="warning">{error.message}</Notice>}
        <OutOfDate run={run} onReplay={(replay) => navigate({ screen: "results", run: replay })} />
      </div>
      <TableFilters narrowing={narrowing} onNarrowing={setNarrowing} hasFields={table === "readings"}>
        {returnedRows !== null && tally.readings > 0 && (
          <Segmented label="Table" value={table} options={TABLES} onValue={setChosen} />
        )}
      </TableFilters>
      {table === "readings" ? (
        <RunTable run={run} session={session} narrowing={narrowing} isRunning={isRunning} />
      ) : (
        <ReturnedTable run={run} narrowing={narrowing} />
      )}
      {isQueueing && <QueueAnswers within={{ run }} onClose={() => setQueueing(false)} />}
    </div>
  );
}
