// A session's model, effort, workspace folder and instructions.
import { Folder, FolderOpen, NotebookPen, X } from "lucide-react";
import { useState } from "react";
import { call, pickFolder, useQuery, type Effort, type Session } from "@/api";
import { useActions } from "@/app/actions";
import { navigate } from "@/app/routes";
import { attempt, Button, Dialog, Field, IconButton, Menu, TextArea } from "@/components";
import { fileName } from "@/lib/format";
import { changeDraft, NEW, useDraft } from "./drafts";

/** Before a session starts, its settings wait in the draft. */
export function useSessionSettings(record?: Session) {
  const draft = useDraft(NEW);
  const preferences = useQuery("preferences", {}, { on: ["settings"] }).data;
  const providers = useQuery("providers", {}, { on: ["settings"] }).data;
  /** A model whose provider has been removed counts as none, so that the user is asked for another. */
  const unlessGone = (model?: string | null) =>
    model && providers?.some(({ id }) => model.startsWith(`${id}/`)) !== false ? model : undefined;
  const defaultModel = unlessGone(preferences?.defaultModel);
  const { model, effort, workspace, instructions } = record ?? draft;
  const session = record?.id;
  return {
    model: record?.model ? unlessGone(model) : (unlessGone(model) ?? defaultModel),
    effort: effort ?? undefined,
    workspace: workspace ?? undefined,
    instructions: instructions ?? undefined,
    async setModel(model: string) {
      await (session ? call("set_session_model", { session, model }) : changeDraft(NEW, { model }));
      if (preferences && !defaultModel) await call("set_preference", { change: { key: "defaultModel", value: model } });
    },
    setEffort: (effort?: Effort) =>
      session ? call("set_session_effort", { session, effort }) : changeDraft(NEW, { effort }),
    setWorkspace: (workspace?: string) =>
      session ? call("set_session_workspace", { session, workspace }) : changeDraft(NEW, { workspace }),
    setInstructions: (instructions?: string) =>
      session ? call("set_session_instructions", { session, instructions }) : changeDraft(NEW, { instructions }),
  };
}

interface SettingProps {
  value?: string;
  onValue: (value?: string) => unknown;
}

export function WorkspacePicker({ value, onValue }: SettingProps) {
  async function choose() {
    const folder = await pickFolder("Choose a folder that the model may work in");
    if (folder) await onValue(folder);
  }
  const actions = [
    { title: "Choose a workspace folder", icon: FolderOpen, keys: "mod+o", run: choose },
    { title: "Work with no folder", icon: X, enabled: value !== undefined, run: () => onValue(undefined) },
  ];
  useActions("Workspace", actions);
  if (value === undefined)
    return <IconButton size="small" icon={Folder} label="Choose a workspace folder" keys="mod+o" onClick={choose} />;
  return (
    <Menu items={actions}>
      <Button className="shrinks" size="small" variant="ghost" icon={FolderOpen} title={value}>
        <span className="truncate">{fileName(value)}</span>
      </Button>
    </Menu>
  );
}

export function Instructions({ value, onValue }: SettingProps) {
  const [edited, setEdited] = useState<string>();
  const open = () => setEdited(value ?? "");
  const save = () => onValue(edited?.trim() ? edited : undefined);
  async function goToSettings() {
    await save();
    navigate({ screen: "settings", section: "general" });
  }
  useActions("Instructions", [{ title: "Edit this session's instructions", run: open }]);
  return (
    <>
      <IconButton
        size="small"
        icon={NotebookPen}
        label={value ? "Instructions (set)" : "Instructions"}
        aria-pressed={!!value}
        onClick={open}
      />
      {edited !== undefined && (
        <Dialog
          title="Instructions"
          width={560}
          onClose={() => setEdited(undefined)}
          submit={{ label: "Save", run: save }}
        >
          <Field
            label="For this session"
            hint={
              <>
                They come after{" "}
                <button type="button" className="link" onClick={() => void attempt(goToSettings)}>
                  your instructions for all sessions
                </button>
                .
              </>
            }
          >
            <TextArea
              rows={8}
              value={edited}
              onValue={setEdited}
              placeholder="Answer in German. Show totals as a table."
            />
          </Field>
        </Dialog>
      )}
    </>
  );
}
