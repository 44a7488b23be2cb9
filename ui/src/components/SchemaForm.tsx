import { useMemo, useState, type KeyboardEvent, type ReactNode, type SubmitEvent } from "react";
import { isEnter } from "@/lib/keys";
import { readForm, schemaFields, type SchemaField, type Texts } from "@/lib/schemaFields";
import { Checkbox, Field, Input, Select, TextArea } from "./Form";
import { Notice } from "./States";
import "./SchemaForm.css";

interface SchemaFormProps {
  schema: unknown;
  /** Called only with what fits the schema. `json` has the digits of long integers, which `value` rounds. */
  onSubmit: (value: Record<string, unknown>, json: string) => unknown;
  /** Called with the JSON of what it holds, fitting or not. */
  onChange?: (json: string) => void;
  /** Its buttons, one of them of type `submit`. */
  children: ReactNode;
}

/** A form for an object's JSON Schema: a tool's arguments, or a server's question. */
export function SchemaForm({ schema, onSubmit, onChange, children }: SchemaFormProps) {
  const fields = useMemo(() => schemaFields(schema), [schema]);
  const [texts, setTexts] = useState<Texts>({});
  const [checked, setChecked] = useState(false);
  const errors = checked ? readForm(schema, fields, texts).errors : {};

  function submit(event: SubmitEvent) {
    event.preventDefault();
    event.stopPropagation();
    const { json, errors } = readForm(schema, fields, texts);
    const fits = Object.keys(errors).length === 0;
    setChecked(!fits);
    if (fits) onSubmit(JSON.parse(json) as Record<string, unknown>, json);
  }

  function change(changed: Texts) {
    setTexts(changed);
    onChange?.(readForm(schema, fields, changed).json);
  }

  const draw = (field: SchemaField): ReactNode =>
    field.kind === "group" ? (
      <Group key={field.path} field={field}>
        {field.fields.map(draw)}
      </Group>
    ) : (
      <Control
        key={field.path}
        field={field}
        text={texts[field.path] ?? field.initial}
        error={errors[field.path]}
        onText={(text) => change({ ...texts, [field.path]: text })}
      />
    );

  return (
    <form className="stack schema-form" noValidate onSubmit={submit}>
      {fields.map(draw)}
      {errors[""] && <Notice tone="danger">{errors[""]}</Notice>}
      {children}
    </form>
  );
}

const labelOf = (field: SchemaField) => (field.required ? field.label : `${field.label} (optional)`);

function Group({ field, children }: { field: SchemaField; children: ReactNode }) {
  return (
    <fieldset className="stack">
      <legend className="field-label">{labelOf(field)}</legend>
      {field.description && <p className="field-hint">{field.description}</p>}
      {children}
    </fieldset>
  );
}

/** Enter submits, as in a one-line field; Shift+Enter starts a new line. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (!isEnter(event) || event.shiftKey) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

interface ControlProps {
  field: SchemaField;
  text: string;
  error?: string;
  onText: (text: string) => void;
}

function Control({ field, text, error, onText }: ControlProps) {
  if (field.kind === "choices") {
    const chosen = [JSON.parse(text || "[]") as unknown].flat().map((value) => JSON.stringify(value));
    const toggle = (json: string, on: boolean) => {
      const next = on ? [...chosen, json] : chosen.filter((other) => other !== json);
      onText(next.length > 0 ? `[${next.join(", ")}]` : "");
    };
    return (
      <Group field={field}>
        <div className="schema-choices">
          {field.options.map(({ json, label }) => (
            <Checkbox key={json} checked={chosen.includes(json)} onValue={(on) => toggle(json, on)}>
              {label}
            </Checkbox>
          ))}
        </div>
        {error && (
          <p className="field-error" role="alert">
            {error}
          </p>
        )}
      </Group>
    );
  }
  const shared = { value: text, onValue: onText, "aria-invalid": error !== undefined };
  const options = field.options.map(({ json, label }) => ({ value: json, label }));
  return (
    <Field label={labelOf(field)} hint={field.description} error={error}>
      {field.kind === "choice" ? (
        <Select {...shared} options={[{ value: "", label: field.required ? "Choose…" : "Not set" }, ...options]} />
      ) : field.kind === "number" ? (
        <Input {...shared} inputMode="decimal" placeholder={field.shape} />
      ) : (
        <TextArea
          {...shared}
          className={field.kind === "json" ? "mono" : undefined}
          placeholder={field.shape}
          rows={Math.min(10, text.split("\n").length + (field.kind === "json" ? 1 : 0))}
          onKeyDown={field.kind === "text" ? submitOnEnter : undefined}
        />
      )}
    </Field>
  );
}
