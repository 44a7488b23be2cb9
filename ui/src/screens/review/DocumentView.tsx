// One document under review: its fields beside its source, and a key for each decision.
import { CheckCheck } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { asApiError, type ReviewDocument, type ReviewField } from "@/api";
import { useActions } from "@/app/actions";
import { attempt, Button, Notice, Panes } from "@/components";
import { CorrectionEditor, spansOf, withSelection, type Draft } from "./CorrectionEditor";
import { dropFocus } from "./dropFocus";
import { FieldList } from "./FieldList";
import { CANDIDATE_KEYS, SourcePane } from "./SourcePane";
import type { Selection } from "./SourceView";
import { Trail } from "./Trail";
import type { Queue } from "./useQueue";
import { candidateDigit, isReviewed, isScale, offersGuess, shortTitle } from "./values";

interface DocumentViewProps {
  document: ReviewDocument;
  field: ReviewField;
  queue: Queue;
}

export function DocumentView({ document, field, queue }: DocumentViewProps) {
  const [written, setWritten] = useState<Draft & { field: string }>();
  const input = useRef<HTMLInputElement>(null);
  if (written && written.field !== field.id) setWritten(undefined);
  const draft = written?.field === field.id ? written : undefined;
  const setDraft = (changed?: Draft) => setWritten(changed && { ...changed, field: field.id });
  const canBeAbsent = "field" in field.ask;
  const hasGuess = offersGuess(field);

  function correct() {
    flushSync(() => setDraft(draft ?? { text: field.draft, selections: [] }));
    input.current?.focus();
    input.current?.select();
  }

  async function save(saved: Draft) {
    try {
      await queue.decide({ type: "correct", text: saved.text, spans: spansOf(saved) });
      setDraft(undefined);
    } catch (thrown) {
      setDraft({ ...saved, error: asApiError(thrown).message });
    }
  }

  /** Takes what is on the screen, so it never puts the reader's guess back over a correction. */
  function accept() {
    if (draft) return save(draft);
    if (isReviewed(field)) return queue.skip();
    return hasGuess ? queue.decide({ type: "accept" }, [field]) : correct();
  }

  function cancel() {
    setDraft(undefined);
    dropFocus();
  }

  const decide: Queue["decide"] = (action) =>
    queue.decide(action, action.type === "pick" ? [field] : []).then(() => setDraft(undefined));
  const markAbsent = () => canBeAbsent && decide({ type: "reject" });
  const pick = (index: number) => index < field.judged.candidates.length && decide({ type: "pick", index });
  function pickByDigit(digit: number) {
    if (isScale(field.ask) && digit === field.judged.guess) return decide({ type: "accept" });
    const index = field.judged.candidates.findIndex((_, place) => candidateDigit(field, place) === digit);
    return index >= 0 && pick(index);
  }
  const ids = document.fields.map(({ id }) => id);
  const confirm = () => (draft ? save(draft) : queue.acceptAll(ids, document.run, document.fields));
  const step = (by: number) => queue.goTo(ids[ids.indexOf(field.id) + by] ?? field.id);

  useActions("Review", [
    { title: "Accept", keys: ["a", "enter"], oncePerPress: true, run: accept },
    { title: "Correct", keys: ["c", "e"], run: correct },
    { title: "Mark absent", keys: "x", oncePerPress: true, run: markAbsent },
    { title: "Skip", keys: ["s", "j"], run: queue.skip },
    { title: "Previous in the queue", keys: "k", run: queue.back },
    { title: "Confirm the whole document", keys: "d", oncePerPress: true, run: confirm },
    { title: "Next field of the document", keys: "down", run: () => step(1) },
    { title: "Previous field of the document", keys: "up", run: () => step(-1) },
    { title: "Cancel", keys: "escape", whileTyping: true, hidden: true, run: cancel },
    ...(isScale(field.ask) ? [0, ...CANDIDATE_KEYS] : CANDIDATE_KEYS).map((digit) => ({
      title: `Pick candidate ${digit}`,
      keys: String(digit),
      hidden: true,
      oncePerPress: true,
      run: () => pickByDigit(digit),
    })),
  ]);

  const controls = draft ? (
    <CorrectionEditor ref={input} field={field} draft={draft} onDraft={setDraft} onSave={() => save(draft)} />
  ) : (
    <div className="review-keys">
      {isReviewed(field) ? (
        <Button size="small" onClick={() => queue.undo(field.id)}>
          Undo review
        </Button>
      ) : (
        hasGuess && (
          <Button size="small" variant="primary" keys="a" onClick={accept}>
            Accept
          </Button>
        )
      )}
      <Button size="small" keys="c" onClick={correct}>
        Correct
      </Button>
      {canBeAbsent && (
        <Button size="small" keys="x" onClick={markAbsent}>
          Absent
        </Button>
      )}
      <Button size="small" keys="s" onClick={queue.skip}>
        Skip
      </Button>
    </div>
  );

  const fields = (
    <section className="fill review-pane" aria-label="Document">
      <div className="toolbar">
        <h2
          className="grow truncate document-title"
          title={`${document.title}\n${document.runTitle} · ${document.reader}`}
        >
          {shortTitle(document.title)}
        </h2>
        <Button size="small" icon={CheckCheck} keys="d" onClick={confirm}>
          Confirm all
        </Button>
      </div>
      {document.truncated && <Notice tone="warning">The text was too long, and the reader saw only part of it.</Notice>}
      <p className="visually-hidden" role="status">
        {field.name}: {field.draft}
      </p>
      <FieldList
        fields={document.fields}
        current={field}
        onField={queue.goTo}
        onPick={(index) => attempt(() => pick(index))}
      >
        {controls}
      </FieldList>
      <Trail document={document} field={field.id} />
    </section>
  );
  const select = (selection: Selection) => setDraft(withSelection(draft, field, selection));
  const canSelect = canBeAbsent && document.error === null;
  const source = (
    <SourcePane document={document} field={field} selected={spansOf(draft)} onSelect={canSelect ? select : undefined} />
  );
  return (
    <Panes
      id="review-document"
      panes={[
        { id: "fields", content: fields, size: 360, minSize: 260 },
        { id: "source", content: source },
      ]}
    />
  );
}
