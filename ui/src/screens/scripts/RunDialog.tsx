import { call, type SavedScript } from "@/api";
import { navigate } from "@/app/routes";
import { Dialog } from "@/components";
import { draftOf } from "./drafts";
import { inputNames, readInputs } from "./inputs";
import { InputFields } from "./RunSetup";
import "./scripts.css";

interface RunDialogProps {
  script: SavedScript;
  /** Without it, the run starts a session. */
  session?: string;
  /** Without it, the folder that the script has on the Scripts screen. */
  workspace?: string;
  onStarted: () => void;
  onClose: () => void;
}

/** Runs a saved script in a conversation. */
export default function RunDialog({ script: { name, code }, session, workspace, onStarted, onClose }: RunDialogProps) {
  const names = inputNames(code);
  const folder = workspace ?? draftOf(name).workspace;
  async function run() {
    const inputs = readInputs(names, draftOf(name).inputs);
    const started = await call("start_script", { request: { name, session, workspace: folder, inputs } });
    onStarted();
    if (!session) navigate({ screen: "chat", session: started.session });
  }
  return (
    <Dialog
      title={`Run ${name}`}
      description={`It runs with no chat model${folder ? `, in ${folder}` : ""}.`}
      submit={{ label: "Run", run }}
      onClose={onClose}
    >
      <InputFields name={name} inputNames={names} />
    </Dialog>
  );
}
