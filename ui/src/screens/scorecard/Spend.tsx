import { useQuery, type ModelKind } from "@/api";
import { formatCompact, formatCost, formatDuration, plural } from "@/lib/format";
import { startsOrEndsRun } from "../inspector/status";

/** What a reader's calls took: all of them, or those that asked for `field`. */
export function Spend({ reader, kind, field }: { reader: string; kind: ModelKind; field?: string }) {
  const spend = useQuery("reader_spend", { reader, kind, field }, { on: [startsOrEndsRun] }).data;
  if (!spend) return "…";
  const { calls, tokens, cost, ms, extraReads } = spend;
  return [
    plural(calls, "call"),
    `${formatCompact(tokens)} tokens`,
    formatCost(reader.startsWith("local/") ? 0 : cost),
    `${formatDuration(ms / Math.max(calls, 1))} a call`,
    `${plural(extraReads, "extra read")} of the source`,
  ].join(" · ");
}
