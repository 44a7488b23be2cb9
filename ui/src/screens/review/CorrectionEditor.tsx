import { useId, type Ref } from "react";
import { useQuery, type ReviewField, type Span } from "@/api";
import { Button, Input } from "@/components";
import { overlaps } from "./pages";
import type { Selection } from "./SourceView";
import { dateInWords, isList } from "./values";

export interface Draft {
  text: string;
  /** The words that it was selected from; none once it is typed in. */
  selections: Selection[];
  /** Why it could not be saved. */
  error?: string;
}

/** A selection replaces a value, and adds an item to a list. */
export function withSelection(draft: Draft | undefined, field: ReviewField, { text, spans }: Selection): Draft {
  const others = isList(field.ask) ? (draft?.selections ?? []) : [];
  const apart = others.filter((other) => !other.spans.some((a) => spans.some((b) => overlaps(a, b))));
  const start = (selection: Selection) => selection.spans[0]?.[0] ?? 0;
  const selections = [...apart, { text: text.replace(/\s+/g, " "), spans }].sort((a, b) => start(a) - start(b));
  return { text: selections.map(({ text }) => text).join("; "), selections };
}

export const spansOf = (draft?: Draft): Span[] => draft?.selections.flatMap(({ spans }) => spans) ?? [];

interface CorrectionEditorProps {
  field: ReviewField;
  draft: Draft;
  onDraft: (draft: Draft | undefined) => void;
  onSave: () => unknown;
  ref: Ref<HTMLInputElement>;
}

export function CorrectionEditor({ field, draft, onDraft, onSave, ref }: CorrectionEditorProps) {
  const id = useId();
  const { ask } = field;
  const isBlank = draft.text.trim() === "";
  const asked = { field: field.id, text: draft.text, spans: spansOf(draft) };
  const check = useQuery("check_correction", isBlank ? undefined : asked, { immutable: true });
  const problem = draft.error ?? check.error?.message;
  const saved = [check.data?.text, dateInWords(check.data?.value, ask)];
  const labels = "question" in ask && ask.question.type === "choice" ? Object.keys(ask.question.criteria) : [];
  const matching = labels.filter((label) => label.toLowerCase().includes(draft.text.trim().toLowerCase()));
  const hint = isList(ask)
    ? "Put a semicolon between items, or select each in the source."
    : "Type it, or select it in the source.";

  return (
    <div className="correction">
      <div className="row">
        <Input
          ref={ref}
          aria-label={`Value of ${field.name}`}
          aria-invalid={problem !== undefined}
          aria-describedby={`${id}-check`}
          list={labels.length > 0 ? id : undefined}
          value={draft.text}
          onValue={(text) => onDraft({ text, selections: [] })}
          onEnter={onSave}
        />
        <Button variant="primary" keys="enter" onClick={onSave}>
          Save
        </Button>
      </div>
      <datalist id={id}>
        {matching.map((label) => (
          <option key={label} value={label} />
        ))}
      </datalist>
      <p id={`${id}-check`} className={problem ? "field-error" : "field-hint"} role="status">
        {problem ?? (check.data === undefined ? hint : `Saves as ${saved.filter(Boolean).join(" · ")}`)}
      </p>
    </div>
  );
}
