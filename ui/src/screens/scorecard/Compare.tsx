// The user's reviews as a test: save them for `eval`, or run readers on them here.
import { Download, Play, Square } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call, useEvents, useQuery, type EvalReport, type ReviewSet, type RunSummary } from "@/api";
import { Button, ErrorNotice, Field, Notice, Progress, Section, Select } from "@/components";
import { formatCompact, formatCost, formatDuration, plural } from "@/lib/format";
import { exportTo } from "../results/ExportMenu";
import { ReaderSelect } from "../results/ReaderSelect";
import { Rate } from "./Rate";
import { ScoresHead } from "./ScoresHead";

export function Compare() {
  const sets = useQuery("review_sets", {}, { on: ["reviews", "sessions"] }).data ?? [];
  const [chosen, setChosen] = useState<string>();
  const set = sets.find(({ id }) => id === chosen) ?? sets[0];
  if (!set) return null;
  const options = sets.map(({ id, title, documents }) => ({
    value: id,
    label: `${title} (${plural(documents, "document")})`,
  }));
  const save = () => exportTo(set.title, "jsonl", (path) => call("save_review_set", { set: set.id, path }));
  return (
    <Section
      title="Compare readers"
      description="Your reviews are the right answers. Both readers read those documents afresh, and nothing joins the queue."
      actions={
        <Button icon={Download} onClick={save}>
          Save as an eval set
        </Button>
      }
    >
      <Trial key={set.id} set={set}>
        <Field label="Set">
          <Select value={set.id} options={options} onValue={setChosen} />
        </Field>
      </Trial>
    </Section>
  );
}

function Trial({ set, children }: { set: ReviewSet; children: ReactNode }) {
  const [other, setOther] = useState("");
  const [outcome, setOutcome] = useState<{ report?: EvalReport; error?: unknown }>({});
  const [isRunning, setRunning] = useState(false);
  const [live, setLive] = useState<Pick<RunSummary, "id" | "title" | "tally">>();
  const readers = [...new Set([...set.readers.slice(0, 1), other])];

  useEvents((event) => {
    if (event.type === "runStarted" && readers.some((reader) => event.run.title === `Evaluate ${reader}`))
      setLive(event.run);
    if (event.type === "runProgress") setLive((run) => (run?.id === event.run ? { ...run, tally: event.tally } : run));
  });

  async function compare() {
    setRunning(true);
    setLive(undefined);
    const comparison = call("compare_readers", { set: set.id, readers });
    setOutcome(
      await comparison.then(
        (report) => ({ report }),
        (error: unknown) => ({ error }),
      ),
    );
    setRunning(false);
  }

  return (
    <>
      <div className="compare-form">
        {children}
        <Field label={`Against ${readers[0]}`}>
          <ReaderSelect kind={set.kind} value={other} blank="Choose a reader…" onValue={setOther} />
        </Field>
        <Button variant="primary" icon={Play} disabled={other === ""} onClick={compare}>
          Compare
        </Button>
      </div>
      {isRunning && live && (
        <div className="row small muted">
          <Progress label={live.title} value={live.tally.finished / set.documents} />
          <Button size="small" icon={Square} onClick={() => call("stop_run", { run: live.id })}>
            Stop
          </Button>
        </div>
      )}
      {outcome.error !== undefined && <ErrorNotice error={outcome.error} />}
      {outcome.report && <Report report={outcome.report} isQuestion={set.kind === "classifier"} />}
    </>
  );
}

function Report({ report: { readers, rows }, isQuestion }: { report: EvalReport; isQuestion: boolean }) {
  const names = [...new Set(readers.flatMap(({ fields, questions }) => Object.keys({ ...fields, ...questions })))];
  const columns = isQuestion ? ["Correct"] : ["Correct accepted", "Wrong accepted", "Abstained"];
  const rates = ({ fields, questions }: EvalReport["readers"][number], name: string): [number, number][] => {
    const [field, question] = [fields[name], questions[name]];
    if (!field) return question ? [[question.correct, question.labelled]] : [];
    const { correctAccepted, wrongAccepted, abstained, labelled } = field;
    return [correctAccepted, wrongAccepted, abstained].map((count) => [count, labelled]);
  };
  return (
    <>
      <div className="card">
        <table className="table scores" aria-label="Comparison">
          <ScoresHead names={[isQuestion ? "Question" : "Field", "Reader"]} figures={columns} />
          <tbody>
            {names.flatMap((name) =>
              readers.map((score, index) => (
                <tr key={`${name} ${score.reader}`}>
                  {index === 0 && (
                    <th scope="row" rowSpan={readers.length}>
                      {name}
                    </th>
                  )}
                  <td>{score.reader}</td>
                  {rates(score, name).map(([count, of], column) => (
                    <td key={column} className="numeric">
                      <Rate count={count} of={of} />
                    </td>
                  ))}
                </tr>
              )),
            )}
          </tbody>
        </table>
      </div>
      {readers.map(({ reader, usage, ms, failed, error }) => (
        <div key={reader}>
          <p className="small muted">
            {reader}: {formatDuration(ms)} for {plural(rows, "document")}
            {usage && ` · ${formatCompact(usage.input + usage.output)} tokens · ${formatCost(usage.cost)}`}
          </p>
          {failed > 0 && (
            <Notice tone="danger">
              It failed on {plural(failed, "document")}: {error}
            </Notice>
          )}
        </div>
      ))}
    </>
  );
}
