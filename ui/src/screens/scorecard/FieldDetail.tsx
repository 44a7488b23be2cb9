import { useState } from "react";
import { call, useQuery, type FieldScorecard, type ReaderScorecard } from "@/api";
import { Button, toast } from "@/components";
import { formatCount, plural } from "@/lib/format";
import { Spend } from "./Spend";
import { SpotCheck } from "./SpotCheck";
import { SERIES, ThresholdPlot } from "./ThresholdPlot";

export function FieldDetail({ score: { reader, kind }, field }: { score: ReaderScorecard; field: FieldScorecard }) {
  const { name, thresholds, guesses, absences, cells } = field;
  const preferences = useQuery("preferences", {}, { on: ["settings"] }).data;
  const own = preferences?.fieldThresholds[name];
  const inForce = own ?? preferences?.threshold ?? 0;
  const [tried, setTried] = useState<number>();
  const threshold = tried ?? inForce;
  const outcome = thresholds[Math.round(threshold * (thresholds.length - 1))];

  async function save(threshold: number | null) {
    await call("set_field_threshold", { field: name, threshold });
    if (threshold === null) setTried(undefined);
    toast(
      `New readings of "${name}" use ${threshold === null ? "the general threshold" : `the threshold ${threshold}`}.`,
    );
  }

  const facts = [
    guesses.right + guesses.wrong > 0 &&
      `Where it abstained, ${formatCount(guesses.right)} of ${plural(guesses.right + guesses.wrong, "reviewed guess", "reviewed guesses")} were right.`,
    absences.right + absences.wrong > 0 &&
      `It missed a value in ${formatCount(absences.wrong)} of ${plural(absences.right + absences.wrong, "reviewed absence")}.`,
    cells.right + cells.wrong > 0 &&
      `A table is right only if all of it is. It had ${formatCount(cells.right)} of ${plural(cells.right + cells.wrong, "reviewed cell")} right.`,
  ];
  return (
    <div className="stack padded field-detail">
      <div className="row">
        <div className="grow">
          <h3>{name}</h3>
          <p className="small muted">
            Calls that asked for it: <Spend reader={reader} kind={kind} field={name} />
          </p>
          <p className="small muted">{facts.filter(Boolean).join(" ")}</p>
        </div>
        <SpotCheck reader={reader} field={name} />
      </div>
      {outcome ? (
        <>
          <ThresholdPlot outcomes={thresholds} threshold={threshold} />
          <div className="row threshold-row">
            <label className="row grow">
              Threshold
              <input
                type="range"
                className="grow"
                min={0}
                max={1}
                step={0.01}
                value={threshold}
                onChange={(event) => setTried(event.target.valueAsNumber)}
              />
              <output className="numeric">{threshold.toFixed(2)}</output>
            </label>
            {kind === "extractor" && (
              <Button disabled={threshold === inForce} onClick={() => save(threshold)}>
                Use this threshold
              </Button>
            )}
            {kind === "extractor" && own !== undefined && <Button onClick={() => save(null)}>Reset</Button>}
          </div>
          <div className="row threshold-legend" role="status">
            {SERIES.map(({ key, label, colour, dashes }) => (
              <span key={key} className="row">
                <svg width={22} height={4} aria-hidden>
                  <line x2={22} y1={2} y2={2} stroke={colour} strokeWidth={2} strokeDasharray={dashes} />
                </svg>
                <span>
                  {label} <strong>{formatCount(outcome[key])}</strong>
                </span>
              </span>
            ))}
            <span className="muted">
              of {formatCount(outcome.correct + outcome.wrong + outcome.abstained)} reviewed
            </span>
          </div>
        </>
      ) : (
        <p className="muted">Review some of its values, and a plot shows what each threshold would have accepted.</p>
      )}
    </div>
  );
}
