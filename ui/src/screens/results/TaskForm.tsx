import { Plus, X } from "lucide-react";
import { Fragment } from "react";
import { Button, Field, IconButton, Input, Select, TextArea } from "@/components";
import { BLANK_FIELD, COLUMN_TYPES, FIELD_TYPES, type FieldDraft, type QuestionDraft } from "./task";

const DURATION_UNITS = ["seconds", "minutes", "hours", "days", "weeks", "months", "years"];

const ANSWER_TYPES = [
  { value: "bool", label: "Yes or no" },
  { value: "choice", label: "One of some labels" },
  { value: "score", label: "A level on a scale" },
] as const;

interface FieldsFormProps {
  fields: FieldDraft[];
  onFields: (fields: FieldDraft[]) => void;
  /** Names the table whose columns these are. */
  table?: string;
}

export function FieldsForm({ fields, onFields, table }: FieldsFormProps) {
  return (
    <div className="task-fields">
      {fields.map((field, index) => {
        const change = (changed: Partial<FieldDraft>) => onFields(fields.with(index, { ...field, ...changed }));
        const which = table ? `column ${index + 1} of ${table}` : `field ${index + 1}`;
        return (
          <Fragment key={index}>
            <div className="row">
              <Input
                aria-label={`Name of ${which}`}
                placeholder={table ? "amount" : "total"}
                autoFocus={field.name === ""}
                value={field.name}
                onValue={(name) => change({ name })}
              />
              <Select
                aria-label={`Type of ${which}`}
                value={field.type}
                options={table ? COLUMN_TYPES : FIELD_TYPES}
                onValue={(type) => change({ type, unit: type === "duration" ? "days" : undefined })}
              />
              {field.type === "duration" && (
                <Select
                  aria-label={`Unit of ${which}`}
                  value={field.unit ?? "seconds"}
                  options={DURATION_UNITS}
                  onValue={(unit) => change({ unit })}
                />
              )}
              <Input
                className="grow"
                aria-label={`Description of ${which}`}
                placeholder="What it is, such as: the amount to pay"
                value={field.description ?? ""}
                onValue={(description) => change({ description })}
              />
              <IconButton icon={X} label={`Remove ${which}`} onClick={() => onFields(fields.toSpliced(index, 1))} />
            </div>
            {field.type === "table" && (
              <FieldsForm
                table={which}
                fields={field.columns ?? [BLANK_FIELD]}
                onFields={(columns) => change({ columns })}
              />
            )}
          </Fragment>
        );
      })}
      <Button size="small" variant="ghost" icon={Plus} onClick={() => onFields([...fields, BLANK_FIELD])}>
        {table ? "Add a column" : "Add a field"}
      </Button>
    </div>
  );
}

export function QuestionForm({
  question,
  onQuestion,
}: {
  question: QuestionDraft;
  onQuestion: (question: QuestionDraft) => void;
}) {
  const change = (changed: Partial<QuestionDraft>) => onQuestion({ ...question, ...changed });
  return (
    <>
      <Field label="Question">
        <Input
          placeholder="Does the writer ask for a refund?"
          value={question.instructions}
          onValue={(instructions) => change({ instructions })}
        />
      </Field>
      <div className="form-pair">
        <Field label="Answer">
          <Select value={question.type} options={ANSWER_TYPES} onValue={(type) => change({ type })} />
        </Field>
        <Field label="Column name">
          <Input value={question.name} onValue={(name) => change({ name })} />
        </Field>
      </div>
      {question.type !== "bool" && (
        <Field
          label={question.type === "choice" ? "Labels" : "Levels"}
          hint={question.type === "choice" ? "One a line, as label: what it means." : "One a line, the lowest first."}
        >
          <TextArea value={question.criteria} onValue={(criteria) => change({ criteria })} />
        </Field>
      )}
    </>
  );
}
