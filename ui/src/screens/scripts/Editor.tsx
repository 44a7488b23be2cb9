import { Copy, History, Play, Trash2, Undo2 } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { asApiError, call, useQuery, type SavedScript, type ScriptRequest } from "@/api";
import { useActions } from "@/app/actions";
import { navigate } from "@/app/routes";
import { Badge, Button, Dialog, Menu, type MenuItem } from "@/components";
import { Code } from "@/components/Code";
import { useOnce } from "@/lib/useOnce";
import { LINE_LINKS, useLineLinks } from "../inspector/lineLinks";
import { useCompletion } from "./completion";
import { changeDraft, dropDraft, UNSAVED, useDraft } from "./drafts";
import { inputNames, readInputs } from "./inputs";
import { RunSetup } from "./RunSetup";
import { SaveDialog } from "./SaveDialog";
import { ScheduleBar } from "./ScheduleBar";

const PLACEHOLDER = "Write JavaScript, with await and return. Type tools. to see what is connected.";

interface EditorProps {
  saved?: SavedScript;
  code: string;
  /** The run that is shown beside it. */
  run?: string;
}

/** In the script's own session, unless that has been deleted. */
async function start(request: ScriptRequest) {
  try {
    return await call("start_script", { request });
  } catch (thrown) {
    if (!request.session || asApiError(thrown).code !== "not_found") throw thrown;
    return call("start_script", { request: { ...request, session: undefined } });
  }
}

export function Editor({ saved, code, run }: EditorProps) {
  const name = saved?.name ?? UNSAVED;
  const { inputs, workspace, session } = useDraft(name);
  const [dialog, setDialog] = useState<"save" | "delete">();
  const shown = useQuery("run_detail", run ? { run } : undefined).data;
  const onView = useLineLinks(shown?.script === code ? run : undefined);
  const completion = useCompletion();
  const extensions = useMemo(() => [completion, LINE_LINKS], [completion]);
  const names = useMemo(() => inputNames(code), [code]);

  const isBlank = code.trim() === "";
  const isEdited = code !== (saved?.code ?? "");
  const show = (run: string) => navigate({ screen: "scripts", name: saved?.name, run });

  const { once, resting } = useOnce();
  const runNow = () =>
    once([code, inputs, workspace], async () => {
      const given = readInputs(names, inputs);
      const started = await start({ code, name: saved?.name, inputs: given, workspace, session });
      changeDraft(name, { session: started.session });
      show(started.run);
    });
  const replay = () =>
    run &&
    once(["replay", code, inputs], async () =>
      show((await call("start_replay", { run, script: code, inputs: readInputs(names, inputs) })).run),
    );
  const canRun = !isBlank && !(shown?.script === code && shown.summary.status === "running");

  const save = () => (saved ? call("save_script", { name, code }) : setDialog("save"));

  // Once saved, a draft is dropped, or it would hide a later change from the command line.
  useEffect(() => {
    if (!isEdited) changeDraft(name, { code: undefined });
  }, [isEdited, name]);

  function savedAs(newName: string) {
    // A copy has no runs yet.
    changeDraft(newName, { code: undefined, inputs, workspace, ...(!saved && session && { session }) });
    if (!saved) dropDraft(UNSAVED);
    navigate({ screen: "scripts", name: newName, run });
  }

  async function remove() {
    await call("delete_script", { name });
    dropDraft(name);
    navigate({ screen: "scripts" }, { replace: true });
  }

  const canReplay = !!shown?.script && shown.summary.status !== "running" && !isBlank;
  const more: MenuItem[] = [
    {
      title: "Try this code on the shown run's record",
      icon: History,
      keys: "mod+shift+enter",
      enabled: canReplay,
      run: replay,
    },
    { title: "Save a copy…", icon: Copy, enabled: !!saved, run: () => setDialog("save") },
    { title: "Discard changes", icon: Undo2, enabled: isEdited, run: () => changeDraft(name, { code: undefined }) },
    { title: "Delete the script…", icon: Trash2, danger: true, enabled: !!saved, run: () => setDialog("delete") },
  ];
  useActions("Script", [
    { title: "Run the script", keys: "mod+enter", enabled: canRun, run: runNow },
    { title: "Save the script", keys: "mod+s", enabled: isEdited, run: save },
    ...more,
  ]);

  const close = () => setDialog(undefined);
  return (
    <section className="fill script-editor" aria-label="Editor">
      <header className="toolbar">
        <h2 className="truncate">{saved?.name ?? "New script"}</h2>
        {saved && isEdited && <Badge>Edited</Badge>}
        <span className="grow" />
        <Button size="small" disabled={!isEdited} onClick={save}>
          Save
        </Button>
        <Button
          size="small"
          variant="primary"
          icon={Play}
          keys="mod+enter"
          disabled={!canRun}
          busy={resting}
          onClick={runNow}
        >
          Run
        </Button>
        <Menu label="More for this script" items={more} />
      </header>
      <Code
        label="Script's code"
        language="javascript"
        lineNumbers
        wrap
        autoFocus
        placeholder={PLACEHOLDER}
        value={code}
        onChange={(code) => changeDraft(name, { code })}
        extensions={extensions}
        onView={onView}
      />
      <RunSetup name={name} inputNames={names} />
      {saved && <ScheduleBar name={name} inputNames={names} />}
      {dialog === "save" && <SaveDialog code={code} onSaved={savedAs} onClose={close} />}
      {dialog === "delete" && (
        <Dialog
          title={`Delete ${name}?`}
          description="Its code, its schedule and the values that it stored are removed. Its past runs are kept."
          submit={{ label: "Delete", danger: true, run: remove }}
          onClose={close}
        />
      )}
    </section>
  );
}
