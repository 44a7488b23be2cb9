import { Folder, X } from "lucide-react";
import { pickFolder } from "@/api";
import { useActions } from "@/app/actions";
import { Button, IconButton, Input, Segmented } from "@/components";
import { fileName } from "@/lib/format";
import { changeDraft, useDraft, type InputValue } from "./drafts";

const KINDS = [
  { value: "text", label: "Text" },
  { value: "json", label: "JSON" },
];

/** What a run is given: a field for each input that the script reads, and its workspace folder. */
export function RunSetup({ name, inputNames }: { name: string; inputNames: string[] }) {
  const { workspace } = useDraft(name);
  // A session keeps its folder, so another folder takes another session.
  const setFolder = (workspace?: string) => changeDraft(name, { workspace, session: undefined });
  async function chooseFolder() {
    const folder = await pickFolder("The script's workspace folder");
    if (folder) setFolder(folder);
  }
  useActions("Script", [{ title: "Choose the script's folder…", run: chooseFolder }]);

  return (
    <div className="script-setup">
      <InputFields name={name} inputNames={inputNames} />
      <div className="row">
        <Button size="small" variant="ghost" icon={Folder} title={workspace} onClick={chooseFolder}>
          {workspace ? fileName(workspace) : "Choose a folder"}
        </Button>
        {workspace && <IconButton size="small" icon={X} label="Use no folder" onClick={() => setFolder()} />}
        <span className="grow faint small truncate">{workspace ?? "For read, ls, write, edit and bash"}</span>
      </div>
    </div>
  );
}

export function InputFields({ name, inputNames }: { name: string; inputNames: string[] }) {
  const { inputs } = useDraft(name);
  return inputNames.map((key) => {
    const value = (Object.hasOwn(inputs, key) && inputs[key]) || { text: "", isJson: false };
    const change = (part: Partial<InputValue>) =>
      changeDraft(name, { inputs: { ...inputs, [key]: { ...value, ...part } } });
    return (
      <div key={key} className="row">
        <code className="script-setup-label truncate">inputs.{key}</code>
        <Input className="grow" aria-label={`inputs.${key}`} value={value.text} onValue={(text) => change({ text })} />
        <Segmented
          label={`Kind of ${key}`}
          options={KINDS}
          value={value.isJson ? "json" : "text"}
          onValue={(kind) => change({ isJson: kind === "json" })}
        />
      </div>
    );
  });
}
