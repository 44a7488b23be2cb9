import { CalendarClock, FileCode, FilePlus } from "lucide-react";
import { useQuery, type SavedScript } from "@/api";
import { navigate } from "@/app/routes";
import { formatAge, plural } from "@/lib/format";
import { RUN_LOOKS, startsOrEndsRun } from "../inspector/status";
import { UNSAVED, useDraft } from "./drafts";
import { useSchedules } from "./ScheduleBar";

const RECENT_RUNS = 12;

export function ScriptList({ scripts, name, run }: { scripts: SavedScript[]; name?: string; run?: string }) {
  const schedule = useSchedules()?.find(({ script }) => script === name);
  const session = useDraft(name ?? UNSAVED).session ?? schedule?.last?.session;
  const runs = useQuery("runs", session ? { session, limit: RECENT_RUNS } : undefined, { on: [startsOrEndsRun] }).data;
  return (
    <nav className="scroll script-list" aria-label="Saved scripts">
      <ScriptRow isCurrent={name === undefined} />
      {scripts.length > 0 && <h2>Saved</h2>}
      {scripts.map((script) => (
        <ScriptRow key={script.name} name={script.name} isCurrent={script.name === name} />
      ))}
      {!!runs?.length && <h2>Its runs</h2>}
      {runs?.map(({ id, status, tally, startedAt, replayOf }) => {
        const { icon: Icon, tone, word } = RUN_LOOKS[status];
        return (
          <button
            key={id}
            type="button"
            className="list-row"
            aria-current={id === run}
            onClick={() => navigate({ screen: "scripts", name, run: id })}
          >
            <Icon className="toned" data-tone={tone} aria-label={word} />
            <span className="grow truncate">
              {status === "running" ? word : replayOf ? "Replay" : plural(tally.calls, "call")}
            </span>
            <span className="faint small">{formatAge(startedAt)}</span>
          </button>
        );
      })}
    </nav>
  );
}

function ScriptRow({ name, isCurrent }: { name?: string; isCurrent: boolean }) {
  const { code } = useDraft(name ?? UNSAVED);
  const isScheduled = useSchedules()?.some(({ script }) => script === name);
  return (
    <button
      type="button"
      className="list-row"
      aria-current={isCurrent}
      onClick={() => navigate({ screen: "scripts", name })}
    >
      {name === undefined ? <FilePlus /> : isScheduled ? <CalendarClock aria-label="Scheduled" /> : <FileCode />}
      <span className="grow truncate">{name ?? "New script"}</span>
      {code && <span className="script-edited" role="img" aria-label="Not saved" title="Not saved" />}
    </button>
  );
}
