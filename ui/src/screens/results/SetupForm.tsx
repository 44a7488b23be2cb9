// What to ask of each file, and how to read it. A batch and a collection share this form.
import type { ReactNode } from "react";
import { useQuery, type CollectionDefinition, type CollectionSummary, type TextColumn } from "@/api";
import { Disclosure, Field, Input, Segmented, Select } from "@/components";
import { ReaderSelect } from "./ReaderSelect";
import { BLANK_TASK, fromTask, toTask, type TaskDraft } from "./task";
import { FieldsForm, QuestionForm } from "./TaskForm";

const KINDS = [
  { value: "fields", label: "Read fields" },
  { value: "question", label: "Ask a question" },
] as const;

export interface Setup {
  task: TaskDraft;
  /** Empty for the default one. */
  readers: { fields: string; question: string };
  locale: string;
  textColumn?: TextColumn;
}

export const BLANK_SETUP: Setup = { task: BLANK_TASK, readers: { fields: "", question: "" }, locale: "" };

export function toSetup(definition: CollectionDefinition): Setup {
  const task = fromTask(definition.task);
  const readers = { ...BLANK_SETUP.readers, [task.kind]: definition.reader ?? "" };
  return { task, readers, locale: definition.locale ?? "", textColumn: definition.textColumn ?? undefined };
}

/** It throws a sentence that says what is missing. */
export function toDefinition({ task, readers, locale, textColumn }: Setup, folder?: string | null) {
  const reader = readers[task.kind] || undefined;
  return { task: toTask(task), folder, textColumn, reader, locale: locale.trim() || undefined };
}

interface SetupFormProps {
  setup: Setup;
  onSetup: (setup: Setup) => void;
  /** Where the files are, whose columns are offered. */
  paths: string[];
  /** Those whose setup can be copied. */
  collections?: CollectionSummary[];
  /** The files go on being read, so choosing a hosted reader is consent for them. */
  isLasting: boolean;
  /** More settings for dates and numbers. */
  children?: ReactNode;
}

export function SetupForm({ setup, onSetup, paths, collections = [], isLasting, children }: SetupFormProps) {
  const { task, readers, locale, textColumn } = setup;
  const preferences = useQuery("preferences", {}, { on: ["settings"] }).data;
  const found = useQuery("sheet_headings", { paths }).data ?? [];
  const headings = [...new Set([...found, textColumn?.text, textColumn?.id])].filter((name) => name != null);
  const kind = task.kind === "fields" ? "extractor" : "classifier";
  const usual = kind === "extractor" ? preferences?.defaultExtractor : preferences?.defaultClassifier;
  const isHosted = readers[task.kind] !== "" && !readers[task.kind].startsWith("local/");
  const change = (changed: Partial<Setup>) => onSetup({ ...setup, ...changed });
  const changeTask = (changed: Partial<TaskDraft>) => change({ task: { ...task, ...changed } });

  function copy(name: string) {
    const copied = collections.find((collection) => collection.name === name);
    if (copied) onSetup({ ...toSetup(copied.definition), textColumn });
  }

  return (
    <>
      <div className="row">
        <Segmented label="Task" value={task.kind} options={KINDS} onValue={(kind) => changeTask({ kind })} />
        <span className="grow" />
        {collections.length > 0 && (
          <Select<string>
            aria-label="Copy from a collection"
            value=""
            options={[{ value: "", label: "Copy from a collection…" }, ...collections.map(({ name }) => name)]}
            onValue={copy}
          />
        )}
      </div>
      {task.kind === "fields" ? (
        <FieldsForm fields={task.fields} onFields={(fields) => changeTask({ fields })} />
      ) : (
        <QuestionForm question={task.question} onQuestion={(question) => changeTask({ question })} />
      )}
      {headings.length > 0 && (
        <div className="form-pair">
          <Field label="Rows from a CSV file or workbook">
            <Select
              value={textColumn?.text ?? ""}
              options={[
                { value: "", label: "One for the whole file" },
                ...headings.map((value) => ({ value, label: `One for each line, reading “${value}”` })),
              ]}
              onValue={(text) => change({ textColumn: text ? { ...textColumn, text } : undefined })}
            />
          </Field>
          {textColumn && (
            <Field label="Name each row by">
              <Select
                value={textColumn.id ?? ""}
                options={[{ value: "", label: "Its file and line" }, ...headings]}
                onValue={(id) => change({ textColumn: { ...textColumn, id: id || undefined } })}
              />
            </Field>
          )}
        </div>
      )}
      <Field
        label="Reader"
        hint={
          isLasting &&
          isHosted &&
          "It is sent the folder’s files, now and as they arrive, until you revoke that in Settings."
        }
      >
        <ReaderSelect
          kind={kind}
          value={readers[task.kind]}
          blank={`Default (${usual ?? "…"})`}
          onValue={(reader) => change({ readers: { ...readers, [task.kind]: reader } })}
        />
      </Field>
      {kind === "extractor" && (
        <Disclosure summary="Dates and numbers" defaultOpen={locale !== ""}>
          <div className="form-pair">
            <Field label="Locale" hint="Settles 03/04 and 1,234 where the text does not.">
              <Input
                placeholder={preferences?.locale ?? "such as en-GB"}
                value={locale}
                onValue={(locale) => change({ locale })}
              />
            </Field>
            {children}
          </div>
        </Disclosure>
      )}
    </>
  );
}
