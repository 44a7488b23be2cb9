import { useState } from "react";
import { call, useQuery } from "@/api";
import { Dialog, Field, Input } from "@/components";

interface SaveDialogProps {
  code: string;
  onSaved: (name: string) => void;
  onClose: () => void;
}

export function SaveDialog({ code, onSaved, onClose }: SaveDialogProps) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const saved = useQuery("saved_scripts", {}, { on: ["scripts"] }).data;
  const replaces = saved?.some((script) => script.name === name);

  async function save() {
    await call("save_script", { name, code });
    onSaved(name);
  }

  return (
    <Dialog
      title="Save as a script"
      description="A saved script runs with no chat model, here or with readback script NAME."
      submit={{ label: replaces ? "Replace" : "Save", danger: replaces, disabled: !name || !saved, run: save }}
      onClose={onClose}
    >
      <Field label="Name" hint={replaces && "A script has this name already. Saving replaces its code."}>
        <Input autoFocus value={typed} onValue={setTyped} />
      </Field>
    </Dialog>
  );
}
