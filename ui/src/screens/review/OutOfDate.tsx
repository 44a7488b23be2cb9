import { ArrowRight, RefreshCw } from "lucide-react";
import { call, useQuery, type Difference, type Differences, type Event } from "@/api";
import { Button, Disclosure, Notice } from "@/components";
import { formatCount, plural } from "@/lib/format";
import { endOf } from "./RunFields";
import "./runs.css";
import { shortTitle } from "./values";

export const ofReplay = (event: Event) =>
  (event.type === "runStarted" || event.type === "runEnded") && event.run.replayOf !== null;

interface OutOfDateProps {
  run: string;
  /** Told of the replay that it starts. */
  onReplay?: (run: string) => void;
}

/** Says when reviews have overtaken a script's result, replays it, and shows what that changed. */
export function OutOfDate({ run, onReplay }: OutOfDateProps) {
  const { data, refetch } = useQuery("run_corrections", { run }, { on: ["reviews", ofReplay, endOf(run)] });
  if (!data || (data.unappliedCount === 0 && !data.changes)) return null;
  const { current, unapplied, unappliedCount, running, failure, changes } = data;

  async function replay() {
    const started = await call("start_replay", { run: current });
    await refetch();
    onReplay?.(started.run);
  }

  const corrections = unapplied.map(({ name, title, before, after }) => ({
    path: `${name} of ${shortTitle(title)}`,
    before: before || null,
    after: after || null,
  }));
  return (
    <div className="out-of-date">
      {unappliedCount > 0 && (
        <Notice
          tone="warning"
          actions={
            <Button size="small" icon={RefreshCw} busy={running} onClick={replay}>
              Replay with reviews
            </Button>
          }
        >
          <Disclosure summary={`This result is out of date: ${plural(unappliedCount, "review")} since`}>
            <ChangeList label="Reviews since the run" listed={corrections} count={unappliedCount} />
          </Disclosure>
          {failure && !running && <p>The last replay failed: {failure}</p>}
        </Notice>
      )}
      {changes && (
        <Notice tone="accent">
          {changes.count === 0 ? (
            "The replay changed nothing."
          ) : (
            <Disclosure defaultOpen summary={`The replay changed ${plural(changes.count, "value")}`}>
              <ChangeList label="What the replay changed" count={changes.count} listed={changes.listed} />
            </Disclosure>
          )}
        </Notice>
      )}
    </div>
  );
}

function ChangeList({ label, listed, count }: Differences & { label: string }) {
  return (
    <ul className="change-list" aria-label={label} tabIndex={0}>
      {listed.map(({ path, before, after }: Difference, index) => (
        <li key={index}>
          <code className="muted">{path}</code>
          {before === null ? <span className="muted">nothing</span> : <del>{before}</del>}
          <ArrowRight role="img" aria-label="became" />
          {after === null ? <span className="muted">nothing</span> : <ins>{after}</ins>}
        </li>
      ))}
      {count > listed.length && <li className="muted">and {formatCount(count - listed.length)} more</li>}
    </ul>
  );
}
