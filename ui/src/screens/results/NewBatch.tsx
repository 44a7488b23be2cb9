// Reading files with no script: which files, what to ask of each, and by which reader.
import { FilePlus, FolderPlus, Trash2, X } from "lucide-react";
import { useState } from "react";
import { call, pickFiles, pickFolder, useQuery } from "@/api";
import { navigate } from "@/app/routes";
import { Button, Dialog, Disclosure, Field, IconButton, Input, Segmented, Select } from "@/components";
import { fileName, formatCount } from "@/lib/format";
import { ReaderSelect } from "./ReaderSelect";
import { BLANK_TASK, fromTask, toTask, type TaskDraft } from "./task";
import { FieldsForm, QuestionForm } from "./TaskForm";

const PATHS_LISTED = 6;
const KINDS = [
  { value: "fields", label: "Read fields" },
  { value: "question", label: "Ask a question" },
] as const;

/** The form opens as it was last left, so a slip of Esc loses nothing. */
let lastDraft = BLANK_TASK;

interface NewBatchProps {
  paths: string[];
  onPaths: (paths: string[]) => void;
  onClose: () => void;
}

export function NewBatch({ paths, onPaths, onClose }: NewBatchProps) {
  const [draft, setDraft] = useState(lastDraft);
  const [setName, setSetName] = useState("");
  const [readers, setReaders] = useState({ extractor: "", classifier: "" });
  const [referenceDate, setReferenceDate] = useState("");
  const [locale, setLocale] = useState("");
  const sets = useQuery("field_sets", {}, { on: ["scripts"] }).data ?? [];
  const preferences = useQuery("preferences", {}, { on: ["settings"] }).data;
  const kind = draft.kind === "fields" ? "extractor" : "classifier";
  const usual = kind === "extractor" ? preferences?.defaultExtractor : preferences?.defaultClassifier;
  const isSaved = sets.some(({ name }) => name === setName);

  const change = (changed: Partial<TaskDraft>) => setDraft((lastDraft = { ...draft, ...changed }));
  const add = (added: (string | null)[]) => onPaths([...new Set([...paths, ...added.filter((path) => path !== null)])]);

  function load(name: string) {
    const task = sets.find((set) => set.name === name)?.task;
    setSetName(name);
    change(task ? fromTask(task) : BLANK_TASK);
  }

  async function start() {
    const task = toTask(draft);
    if (setName.trim()) await call("save_field_set", { name: setName, task });
    const dated = kind === "extractor" && {
      referenceDate: referenceDate || undefined,
      locale: locale.trim() || undefined,
    };
    const options = { model: readers[kind] || undefined, ...dated };
    const { run } = await call("start_batch", { request: { paths, task, options } });
    navigate({ screen: "results", run }, { replace: true });
  }

  return (
    <Dialog
      title="Read files"
      description="Each file becomes a row. Text, Markdown, JSON, HTML, e-mail and PDF files can be read."
      width={680}
      onClose={onClose}
      submit={{ label: "Read", run: start, disabled: paths.length === 0 }}
    >
      <div className="batch-paths">
        {paths.slice(0, PATHS_LISTED).map((path) => (
          <span key={path} className="well row" title={path}>
            <span className="truncate">{fileName(path)}</span>
            <IconButton
              size="small"
              icon={X}
              label={`Leave out ${fileName(path)}`}
              onClick={() => onPaths(paths.filter((other) => other !== path))}
            />
          </span>
        ))}
        {paths.length > PATHS_LISTED && (
          <span className="muted">and {formatCount(paths.length - PATHS_LISTED)} more</span>
        )}
        <Button icon={FolderPlus} onClick={async () => add([await pickFolder("Choose a folder to read")])}>
          Add a folder
        </Button>
        <Button icon={FilePlus} onClick={async () => add(await pickFiles("Choose files to read"))}>
          Add files
        </Button>
      </div>
      <div className="row">
        <Segmented label="Task" value={draft.kind} options={KINDS} onValue={(kind) => change({ kind })} />
        <span className="grow" />
        {sets.length > 0 && (
          <Select
            aria-label="Saved set"
            value={isSaved ? setName : ""}
            options={[{ value: "", label: "Use a saved set…" }, ...sets.map(({ name }) => name)]}
            onValue={load}
          />
        )}
        {isSaved && (
          <IconButton
            icon={Trash2}
            label="Delete this set"
            onClick={() => call("save_field_set", { name: setName }).then(() => setSetName(""))}
          />
        )}
      </div>
      {draft.kind === "fields" ? (
        <FieldsForm fields={draft.fields} onFields={(fields) => change({ fields })} />
      ) : (
        <QuestionForm question={draft.question} onQuestion={(question) => change({ question })} />
      )}
      <div className="form-pair">
        <Field label="Reader">
          <ReaderSelect
            kind={kind}
            value={readers[kind]}
            blank={`Default (${usual ?? "…"})`}
            onValue={(reader) => setReaders({ ...readers, [kind]: reader })}
          />
        </Field>
        <Field label="Save as a set" hint={isSaved && "Reading updates this set."}>
          <Input placeholder="A name, to use it again" value={setName} onValue={setSetName} />
        </Field>
      </div>
      {kind === "extractor" && (
        <Disclosure summary="Dates and numbers">
          <div className="form-pair">
            <Field label="Reference date" hint={'What "tomorrow" and a date with no year count from.'}>
              <Input placeholder="YYYY-MM-DD" value={referenceDate} onValue={setReferenceDate} />
            </Field>
            <Field label="Locale" hint="Settles 03/04 and 1,234 where the text does not.">
              <Input placeholder={preferences?.locale ?? "such as en-GB"} value={locale} onValue={setLocale} />
            </Field>
          </div>
        </Disclosure>
      )}
    </Dialog>
  );
}
