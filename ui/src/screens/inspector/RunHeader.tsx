import { Copy, History, Pencil, Save, Square, StepForward, X } from "lucide-react";
import { useState } from "react";
import { call, type RunDetail, type ScriptRequest } from "@/api";
import { useActions } from "@/app/actions";
import { navigate, useRoute } from "@/app/routes";
import { Button, Dialog, IconButton, Menu, Select, toast, type MenuItem } from "@/components";
import { Code } from "@/components/Code";
import { adoptRun } from "../scripts/drafts";
import { SaveDialog } from "../scripts/SaveDialog";
import { useCompletion } from "../scripts/completion";
import { describeRun, RUN_LOOKS, RunBadge } from "./status";

const REPLAY_NOTE =
  "Calls that were answered before get the same answers, with your reviews applied. A new call that could change something asks first.";

export type Edits = Pick<ScriptRequest, "inputs"> & { script?: string };

interface RunHeaderProps {
  detail: RunDetail;
  edits?: () => Edits;
  onClose?: () => void;
}

export function RunHeader({ detail, edits, onClose }: RunHeaderProps) {
  const { summary, script, family } = detail;
  const [dialog, setDialog] = useState<"edit" | "save">();
  const route = useRoute();
  const show = (run: string) =>
    navigate({ ...route, run, ...("call" in route && { call: undefined }) } as typeof route);
  const replay = async (edited = edits?.()) => show((await call("start_replay", { run: summary.id, ...edited })).run);

  const isRunning = summary.status === "running";
  const canReplay = script !== null && !isRunning;
  const again = summary.status === "ok" ? "Run again from the record" : "Resume";
  const stop = () => call("stop_run", { run: summary.id });
  const more: MenuItem[] = [
    { title: "Edit and run again…", icon: Pencil, enabled: canReplay, run: () => setDialog("edit") },
    { title: "Save as a script…", icon: Save, enabled: script !== null, run: () => setDialog("save") },
    { title: "Copy the run's id", icon: Copy, run: () => navigator.clipboard.writeText(summary.id) },
  ];
  useActions("Run", [
    { title: "Stop the run", keys: "mod+period", enabled: isRunning, run: stop },
    { title: again, keys: "mod+alt+enter", enabled: canReplay, run: () => replay() },
    ...more,
  ]);

  function saved(name: string) {
    adoptRun(name, detail);
    toast(`Saved as ${name}.`, { action: { label: "Open", run: () => navigate({ screen: "scripts", name }) } });
  }

  return (
    <header className="run-head">
      <div className="row">
        <RunBadge status={summary.status} />
        <h2 className="grow truncate">{summary.title === "codemode" ? "Script" : summary.title}</h2>
        {isRunning && (
          <Button size="small" icon={Square} onClick={stop}>
            Stop
          </Button>
        )}
        {canReplay && (
          <Button
            size="small"
            className="run-again"
            icon={summary.status === "ok" ? History : StepForward}
            title={`${again}. ${REPLAY_NOTE}`}
            onClick={() => replay()}
          >
            {again}
          </Button>
        )}
        <Menu label="More for this run" items={more} />
        {onClose && <IconButton icon={X} label="Close the inspector" onClick={onClose} />}
      </div>
      <div className="row">
        <p className="grow muted small numeric truncate">{describeRun(summary)}</p>
        {family.length > 1 && (
          <Select
            aria-label="Version"
            value={summary.id}
            options={family.map(({ id, status }, index) => ({
              value: id,
              label: `${index === 0 ? "First run" : `Replay ${index}`} · ${RUN_LOOKS[status].word}`,
            }))}
            onValue={show}
          />
        )}
      </div>
      {dialog === "edit" && (
        <EditDialog script={script ?? ""} onRun={(script) => replay({ script })} onClose={() => setDialog(undefined)} />
      )}
      {dialog === "save" && <SaveDialog code={script ?? ""} onSaved={saved} onClose={() => setDialog(undefined)} />}
    </header>
  );
}

function EditDialog({
  script,
  onRun,
  onClose,
}: {
  script: string;
  onRun: (code: string) => unknown;
  onClose: () => void;
}) {
  const [code, setCode] = useState(script);
  const completion = useCompletion();
  const submit = { label: "Run from the record", run: () => onRun(code) };
  return (
    <Dialog title="Edit and run again" description={REPLAY_NOTE} width={820} submit={submit} onClose={onClose}>
      <div className="well">
        <Code
          label="Edited script"
          language="javascript"
          lineNumbers
          autoFocus
          maxHeight={420}
          value={code}
          onChange={setCode}
          extensions={completion}
        />
      </div>
    </Dialog>
  );
}
