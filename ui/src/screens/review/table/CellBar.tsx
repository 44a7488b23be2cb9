// The cell under the cursor: why it is in doubt, and the box in which it is corrected.
import { useId, type Ref } from "react";
import type { CellView, ColumnView } from "@/api";
import { Button, Input } from "@/components";
import type { Draft } from "../CorrectionEditor";
import { RULES } from "../objections";
import { CANDIDATE_KEYS } from "../SourcePane";
import { dateInWords, DOUBTS, STATES } from "../values";

interface CellBarProps {
  label: string;
  cell: CellView;
  column: ColumnView;
  draft?: Draft;
  /** What the draft would be saved as, or why it cannot be. */
  preview: { value?: unknown; text?: string; problem?: string };
  onDraft: (draft: Draft) => void;
  onSave: (step?: number) => unknown;
  onPick: (index: number) => unknown;
  ref: Ref<HTMLInputElement>;
}

function explain({ doubt, state, judged }: CellView) {
  if (!doubt) return STATES[state];
  if (doubt === "unread" && judged.guess === null) return "Type its value, select it in the source, or leave it empty.";
  const rule = judged.objections?.[0]?.rule;
  return [judged.problem ?? DOUBTS[doubt].explanation, rule && RULES[rule]].filter(Boolean).join(" ");
}

export function CellBar({ label, cell, column, draft, preview, onDraft, onSave, onPick, ref }: CellBarProps) {
  const id = useId();
  const ask = { field: column.spec };
  const problem = draft && (draft.error ?? preview.problem);
  const saved = [preview.text, dateInWords(preview.value, ask)].filter(Boolean).join(" · ");
  const hint = draft ? `Not saved yet. Enter saves it${saved ? ` as ${saved}` : ""}.` : explain(cell);
  return (
    <div className="table-cell-bar">
      <div className="row">
        <span className="field-name truncate small muted" title={label}>
          {label}
        </span>
        <Input
          ref={ref}
          className="grow"
          autoFocus={draft !== undefined}
          aria-label={`Value of ${column.name}`}
          aria-invalid={problem !== undefined}
          aria-describedby={id}
          value={draft?.text ?? cell.text}
          onValue={(text) => onDraft({ text, selections: [] })}
          onEnter={() => onSave()}
          onKeyDown={(event) => {
            if (event.key !== "Tab" || !draft) return;
            event.preventDefault();
            onSave(event.shiftKey ? -1 : 1);
          }}
        />
        {draft && (
          <Button variant="primary" keys="enter" onClick={() => onSave()}>
            Save
          </Button>
        )}
      </div>
      <div className="row">
        <p id={id} className={`grow ${problem ? "field-error" : "field-hint"}`} role="status">
          {problem ?? hint}
        </p>
        {!draft &&
          cell.candidateTexts.slice(0, CANDIDATE_KEYS.length).map((text, index) => (
            <Button key={index} size="small" keys={String(index + 1)} onClick={() => onPick(index)}>
              {text}
            </Button>
          ))}
      </div>
    </div>
  );
}
