import * as Plot from "@observablehq/plot";
import { useEffect, useRef } from "react";
import type { ThresholdOutcome } from "@/api";
import { formatCompact } from "@/lib/format";

export const SERIES = [
  { key: "correct", label: "Correct accepted", colour: "var(--success)", dashes: undefined },
  { key: "wrong", label: "Wrong accepted", colour: "var(--danger)", dashes: "6 3" },
  { key: "abstained", label: "Abstained", colour: "var(--warning-solid)", dashes: "2 3" },
] as const;

const SIZE = { width: 720, height: 190, marginLeft: 36, marginRight: 12, marginBottom: 24 };

const wholeOnly = (count: number) => (Number.isInteger(count) ? formatCompact(count) : "");

/** What each threshold would have accepted, with a rule at `threshold`. */
export function ThresholdPlot({ outcomes, threshold }: { outcomes: ThresholdOutcome[]; threshold: number }) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const plot = Plot.plot({
      ...SIZE,
      x: { domain: [0, 1], label: null },
      y: { label: null, grid: true, nice: true, ticks: 4, tickFormat: wholeOnly },
      marks: [
        Plot.ruleX([threshold], { stroke: "var(--accent)", strokeWidth: 1.5 }),
        ...SERIES.map(({ key, colour, dashes }) =>
          Plot.lineY(outcomes, {
            x: "threshold",
            y: key,
            curve: "step-before",
            stroke: colour,
            strokeWidth: 2,
            strokeDasharray: dashes,
          }),
        ),
      ],
    });
    plot.setAttribute("aria-hidden", "true");
    frame.current?.replaceChildren(plot);
  }, [outcomes, threshold]);
  return (
    <div
      ref={frame}
      className="threshold-plot"
      role="img"
      aria-label="Reviewed guesses that each threshold would have accepted"
    />
  );
}
