import { useState } from "react";
import { call, useQuery, type Schedule } from "@/api";
import { Button, Checkbox, Dialog, Field, Input } from "@/components";
import { formatMoment } from "@/lib/format";
import { useDraft } from "./drafts";
import { readInputs } from "./inputs";

interface ScheduleDialogProps {
  name: string;
  inputNames: string[];
  schedule?: Schedule;
  onClose: () => void;
}

const EXAMPLES = "Such as “every weekday at 8:30” or “every 15 minutes”, or cron.";

export function ScheduleDialog({ name, inputNames, schedule, onClose }: ScheduleDialogProps) {
  const draft = useDraft(name);
  const [when, setWhen] = useState(schedule?.written ?? "");
  const [takesEditors, setTakesEditors] = useState(!schedule);
  const { data: timing, error } = useQuery("preview_schedule", when.trim() ? { when } : undefined);

  const kept = takesEditors ? undefined : schedule;
  const workspace = (kept ?? draft).workspace ?? undefined;
  const typed = Object.entries(draft.inputs).filter(([key, { text }]) => inputNames.includes(key) && text !== "");
  const shownInputs = kept
    ? Object.entries(kept.inputs ?? {}).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)
    : typed.map(([key, { text, isJson }]) => `${key} = ${isJson ? text : JSON.stringify(text)}`);

  function save() {
    const inputs = kept ? kept.inputs : (readInputs(inputNames, draft.inputs) as Schedule["inputs"]);
    return call("set_schedule", { script: name, when, inputs, workspace });
  }
  const remove = () => call("remove_schedule", { script: name }).then(onClose);

  return (
    <Dialog
      title={`Schedule ${name}`}
      description="The saved script runs while this window is open. A time that was missed runs once, at the next start."
      submit={{ label: "Save the schedule", disabled: !when.trim() || !!error, run: save }}
      footer={schedule && <Button onClick={remove}>Remove</Button>}
      onClose={onClose}
    >
      <Field label="When" hint={!timing && EXAMPLES} error={error?.message}>
        <Input autoFocus value={when} onValue={setWhen} />
      </Field>
      <div role="status">
        {timing && (
          <>
            <p>{timing.meaning}</p>
            <p className="small muted">
              As cron: <code>{timing.cron}</code>
            </p>
            <p className="small muted">Next: {timing.upcoming.map(formatMoment).join(" · ")}</p>
          </>
        )}
      </div>
      {schedule && (
        <Checkbox checked={takesEditors} onValue={setTakesEditors}>
          Take the inputs and folder that are now under the editor
        </Checkbox>
      )}
      <p className="small muted script-schedule-setup">
        Inputs: {shownInputs.join(", ") || "none"}. Folder: {workspace ?? "none"}.
      </p>
    </Dialog>
  );
}
