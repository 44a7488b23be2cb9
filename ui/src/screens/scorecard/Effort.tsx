// The share of each run's fields that needed a review, from the oldest run to the newest.
import * as Plot from "@observablehq/plot";
import { useEffect, useRef } from "react";
import { useQuery, type RunEffort } from "@/api";
import { Section } from "@/components";
import { formatMoment, formatPercent } from "@/lib/format";

const SERIES = [
  { key: "needed", label: "Needed review", colour: "var(--warning-solid)", dashes: undefined },
  { key: "learned", label: "Learned from reviews", colour: "var(--success)", dashes: "6 3" },
] as const;

const SIZE = { width: 720, height: 170, marginLeft: 40, marginRight: 48, marginBottom: 24 };
const MOST_TICKS = 5;

function EffortPlot({ runs }: { runs: RunEffort[] }) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const step = Math.ceil(runs.length / MOST_TICKS);
    const ticks = runs.map((_, index) => index).filter((index) => index % step === 0);
    const tickFormat = (index: number) => formatMoment(runs[index]?.startedAt ?? 0);
    const plot = Plot.plot({
      ...SIZE,
      x: { label: null, inset: 24, ticks, tickFormat },
      y: { label: null, domain: [0, 1], grid: true, ticks: 4, tickFormat: formatPercent },
      marks: SERIES.flatMap(({ key, colour, dashes }) => {
        const place = { x: (_: RunEffort, index: number) => index, y: (run: RunEffort) => run[key] / run.fields };
        return [
          Plot.line(runs, { ...place, stroke: colour, strokeWidth: 2, strokeDasharray: dashes }),
          Plot.dot(runs, {
            ...place,
            fill: colour,
            title: (run: RunEffort) => `${run.title}: ${run[key]} of ${run.fields}`,
          }),
        ];
      }),
    });
    plot.setAttribute("aria-hidden", "true");
    frame.current?.replaceChildren(plot);
  }, [runs]);
  return (
    <div ref={frame} className="threshold-plot" role="img" aria-label="The share of each run that needed review" />
  );
}

export function Effort() {
  const runs = useQuery("run_efforts", {}, { on: ["reviews", "sessions"] }).data;
  const latest = runs?.at(-1);
  if (!runs || !latest) return null;
  return (
    <Section
      title="Review over time"
      description="The share of each run's fields. It falls as your reviews teach the reader."
    >
      <div className="card padded stack">
        <EffortPlot runs={runs} />
        <div className="row threshold-legend">
          {SERIES.map(({ key, label, colour, dashes }) => (
            <span key={key} className="row">
              <svg width={22} height={4} aria-hidden>
                <line x2={22} y1={2} y2={2} stroke={colour} strokeWidth={2} strokeDasharray={dashes} />
              </svg>
              <span>
                {label} <strong>{formatPercent(latest[key] / latest.fields)}</strong>
              </span>
            </span>
          ))}
          <span className="muted">in the latest run</span>
        </div>
      </div>
    </Section>
  );
}
