import { ListChecks, Table2 } from "lucide-react";
import { useQuery, type Event, type RunReadings } from "@/api";
import { navigate } from "@/app/routes";
import { Button } from "@/components";
import { formatCount, plural } from "@/lib/format";
import "./runs.css";

export const endOf = (run: string) => (event: Event) => event.type === "runEnded" && event.run.id === run;

/** Such as `12 documents · 36 fields · 4 reviewed`. */
export function describeReadings({ tally, returnedRows }: RunReadings): string {
  const parts = [
    tally.readings > 0 && plural(tally.readings, "reading"),
    tally.fields > 0 && plural(tally.fields, "field"),
    tally.answers > 0 && plural(tally.answers, "answer"),
    tally.unreadable > 0 && `${formatCount(tally.unreadable)} unreadable`,
    tally.reviewed > 0 && `${formatCount(tally.reviewed)} reviewed`,
    returnedRows !== null && `${plural(returnedRows, "row")} returned`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function ReviewButton({ run, open, size }: { run: string; open: number; size?: "small" }) {
  if (open === 0) return null;
  return (
    <Button size={size} variant="primary" icon={ListChecks} onClick={() => navigate({ screen: "review", run })}>
      Review {plural(open, "field")}
    </Button>
  );
}

/** What a run read, with its ways into Results and Review. Nothing, for a run with no table. */
export function RunFields({ run }: { run: string }) {
  const readings = useQuery("run_readings", { run }, { on: ["reviews", endOf(run)] }).data;
  const summary = readings && describeReadings(readings);
  if (!readings || !summary) return null;
  return (
    <div className="run-fields">
      <span className="grow muted">{summary}</span>
      <Button size="small" icon={Table2} onClick={() => navigate({ screen: "results", run })}>
        Results
      </Button>
      <ReviewButton run={run} open={readings.tally.open} size="small" />
    </div>
  );
}
