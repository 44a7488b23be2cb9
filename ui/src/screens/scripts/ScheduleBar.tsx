import { CalendarClock } from "lucide-react";
import { useState } from "react";
import { useQuery, type Schedule } from "@/api";
import { useActions } from "@/app/actions";
import { navigate } from "@/app/routes";
import { Button } from "@/components";
import { formatMoment } from "@/lib/format";
import { RunBadge } from "../inspector/status";
import { ScheduleDialog } from "./ScheduleDialog";

export const useSchedules = () => useQuery("schedules", {}, { on: ["scripts"] }).data;

/** A saved script's schedule, with its next and last runs. */
export function ScheduleBar({ name, inputNames }: { name: string; inputNames: string[] }) {
  const schedules = useSchedules();
  const schedule = schedules?.find(({ script }) => script === name);
  const [isOpen, setOpen] = useState(false);
  useActions("Script", [{ title: "Schedule the script…", enabled: !!schedules, run: () => setOpen(true) }]);
  return (
    <section className="script-schedule" aria-label="Schedule">
      <Button
        size="small"
        variant="ghost"
        icon={CalendarClock}
        title={schedule?.meaning}
        disabled={!schedules}
        onClick={() => setOpen(true)}
      >
        {schedule?.written ?? "Set a schedule"}
      </Button>
      {schedule ? <Runs {...schedule} /> : <span className="faint small">To run it while the window is open</span>}
      {isOpen && (
        <ScheduleDialog name={name} inputNames={inputNames} schedule={schedule} onClose={() => setOpen(false)} />
      )}
    </section>
  );
}

function Runs({ script, next, last, problem }: Schedule) {
  return (
    <>
      <span className="small muted">{next === null ? "No more runs" : `Next: ${formatMoment(next)}`}</span>
      {last && (
        <Button
          size="small"
          variant="ghost"
          onClick={() => navigate({ screen: "scripts", name: script, run: last.id })}
        >
          Last: {formatMoment(last.startedAt)} <RunBadge status={last.status} />
        </Button>
      )}
      {problem && (
        <p className="field-error" role="alert">
          Its last run could not start. {problem}
        </p>
      )}
    </>
  );
}
