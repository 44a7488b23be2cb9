// How the state of a run or a call is shown: always a word or a shape as well as a colour.
import { Ban, Check, CircleAlert, Hand, LoaderCircle, Square, Unplug, type LucideIcon } from "lucide-react";
import type { CallStatus, Event, RunStatus, RunSummary } from "@/api";
import { Badge, type Tone } from "@/components";
import { formatCost, formatCount, formatDuration, plural } from "@/lib/format";

interface Look {
  word: string;
  tone: Tone;
  icon: LucideIcon;
}

export const RUN_LOOKS: Record<RunStatus, Look> = {
  running: { word: "Running", tone: "accent", icon: LoaderCircle },
  ok: { word: "Done", tone: "success", icon: Check },
  failed: { word: "Failed", tone: "danger", icon: CircleAlert },
  cancelled: { word: "Stopped", tone: "neutral", icon: Square },
  interrupted: { word: "Interrupted", tone: "danger", icon: Unplug },
};

export const CALL_LOOKS: Record<CallStatus, Look> = {
  waiting: { word: "Waiting for you", tone: "warning", icon: Hand },
  running: RUN_LOOKS.running,
  ok: RUN_LOOKS.ok,
  error: RUN_LOOKS.failed,
  denied: { word: "Denied", tone: "danger", icon: Ban },
  cancelled: RUN_LOOKS.cancelled,
};

export function StatusBadge({ word, tone, icon }: Look) {
  return (
    <Badge tone={tone} icon={icon}>
      {word}
    </Badge>
  );
}

export const RunBadge = ({ status }: { status: RunStatus }) => <StatusBadge {...RUN_LOOKS[status]} />;

/** Such as `335 calls · 2 failed · 1.2 s · $0.01`. */
export function describeRun({ tally, ms, status }: RunSummary): string {
  const calls = plural(tally.expected ?? tally.calls, "call");
  const parts = [
    status === "running" ? `${formatCount(tally.finished)} of ${calls}` : calls,
    tally.failed > 0 && `${formatCount(tally.failed)} failed`,
    tally.kept > 0 && `${formatCount(tally.kept)} kept`,
    ms !== null && formatDuration(ms),
    tally.usage && formatCost(tally.usage.cost),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** A query's trigger: any news of this run. */
export const newsOf = (run: string) => (event: Event) =>
  (event.type === "runProgress" && event.run === run) || (event.type === "runEnded" && event.run.id === run);

export const startsOrEndsRun = (event: Event) => event.type === "runStarted" || event.type === "runEnded";
