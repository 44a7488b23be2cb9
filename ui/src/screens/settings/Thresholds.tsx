import { Plus, X } from "lucide-react";
import { useState } from "react";
import { call, type Preferences } from "@/api";
import { Button, Dialog, Field, IconButton, Input, Section } from "@/components";
import { Row, SavedInput, setPreference } from "./parts";
import { parseThreshold } from "./threshold";

const setForField = async (field: string, text: string) =>
  call("set_field_threshold", { field, threshold: parseThreshold(text) });

export function Thresholds({ preferences: { threshold, fieldThresholds } }: { preferences: Preferences }) {
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Thresholds"
      description="A value below its threshold goes to review. The Scorecard shows what each level trades."
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a field
        </Button>
      }
    >
      <div className="card">
        <Row title="All fields" hint="From 0 to 1. Leave it empty for the default, 0.8.">
          <SavedInput
            className="setting-narrow"
            label="Threshold"
            value={String(threshold)}
            save={async (text) => setPreference({ key: "threshold", value: parseThreshold(text) })}
          />
        </Row>
        {Object.entries(fieldThresholds).map(([field, value]) => (
          <Row key={field} title={<span className="mono">{field}</span>}>
            <IconButton icon={X} label={`Remove the threshold of ${field}`} onClick={() => setForField(field, "")} />
            <SavedInput
              className="setting-narrow"
              label={`Threshold of ${field}`}
              value={String(value)}
              save={(text) => setForField(field, text)}
            />
          </Row>
        ))}
      </div>
      {adding && <AddField threshold={threshold} onClose={() => setAdding(false)} />}
    </Section>
  );
}

function AddField({ threshold, onClose }: { threshold: number; onClose: () => void }) {
  const [field, setField] = useState("");
  const [text, setText] = useState(String(threshold));
  return (
    <Dialog
      title="A threshold for one field"
      submit={{ label: "Add", run: () => setForField(field, text) }}
      onClose={onClose}
    >
      <Field label="Field name">
        <Input placeholder="total" value={field} onValue={setField} />
      </Field>
      <Field label="Threshold">
        <Input value={text} onValue={setText} />
      </Field>
    </Dialog>
  );
}
