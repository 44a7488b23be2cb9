import { useState } from "react";
import { useQuery, type Fields } from "@/api";
import { Dialog } from "@/components";
import { fileName } from "@/lib/format";
import { fromTask, toTask, type TaskDraft } from "@/screens/results/task";
import { FieldsForm } from "@/screens/results/TaskForm";
import "@/screens/results/results.css";
import { runSample } from "./sample";

/** Asks which fields the sample script should read from the user's own files. */
export default function OwnFolder({ folder, onClose }: { folder: string; onClose: () => void }) {
  const usual = useQuery("sample_fields", {}).data;
  const [edited, setEdited] = useState<TaskDraft>();
  const draft = edited ?? (usual && fromTask({ fields: usual }));
  if (!draft) return null;
  return (
    <Dialog
      title={`Read the files in “${fileName(folder)}”`}
      description="Say which fields you want from each. No text leaves this computer. Subfolders are not read."
      width={640}
      onClose={onClose}
      submit={{ label: "Read the files", run: () => runSample({ folder, ...(toTask(draft) as { fields: Fields }) }) }}
    >
      <FieldsForm fields={draft.fields} onFields={(fields) => setEdited({ ...draft, fields })} />
    </Dialog>
  );
}
