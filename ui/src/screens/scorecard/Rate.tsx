import { formatCount, formatPercent } from "@/lib/format";
import { wilson } from "./interval";

/** A share, never without its sample and its interval. */
export function Rate({ count, of }: { count: number; of: number }) {
  if (of === 0) return <span className="faint">no data</span>;
  const [low, high] = wilson(count, of);
  return (
    <span className="rate">
      <span>
        <strong>{formatPercent(count / of)}</strong>{" "}
        <span className="small muted">
          {Math.floor(low * 100)}–{Math.ceil(high * 100)}%
        </span>
      </span>
      <span className="small muted">
        {formatCount(count)} of {formatCount(of)}
      </span>
    </span>
  );
}
