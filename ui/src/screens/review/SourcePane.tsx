import { ExternalLink, Search } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { call, useQuery, type ReviewDocument, type ReviewField, type Span } from "@/api";
import { useActions } from "@/app/actions";
import { Button, ErrorNotice, IconButton, Keys, Notice } from "@/components";
import { formatCount } from "@/lib/format";
import { excerptAround } from "./excerpts";
import { SourceView, type Mark, type SourceHandle } from "./SourceView";
import { describeValue } from "./values";

export const CANDIDATE_KEYS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

function marksOf(document: ReviewDocument, current: ReviewField): Mark[] {
  const values = document.fields.flatMap(({ id, name, spans }) =>
    spans.map((span): Mark => ({ span, kind: id === current.id ? "current" : "other", title: name })),
  );
  const candidates = CANDIDATE_KEYS.flatMap((digit): Mark[] => {
    const { span, value } = current.judged.candidates[digit - 1] ?? {};
    return span ? [{ span, kind: "candidate", title: describeValue(value, current.ask), digit }] : [];
  });
  return [...values, ...candidates];
}

interface SourcePaneProps {
  document: ReviewDocument;
  field: ReviewField;
  /** Absent where words cannot be the value: for a question, or a file with no text. */
  onSelect?: (text: string, span: Span) => void;
}

export function SourcePane({ document, field, onSelect }: SourcePaneProps) {
  const { source, original } = document;
  const view = useRef<SourceHandle>(null);
  const [wholeSource, setWholeSource] = useState<string>();
  const position = (field.spans[0] ?? field.judged.candidates[0]?.span)?.[0];
  const around = useQuery("source_excerpt", excerptAround(source, position), { immutable: true });
  const whole = useQuery("source_excerpt", wholeSource === source ? { source, start: 0 } : undefined, {
    immutable: true,
  });
  const [excerpt, error] = [whole.data ?? around.data, whole.error ?? around.error];
  const marks = useMemo(() => marksOf(document, field), [document, field]);
  const isPartial = excerpt && excerpt.end - excerpt.start < excerpt.length;

  const showWhole = () => isPartial && setWholeSource(source);
  const openOriginal = () => call("open_original", { reading: document.id });
  function find() {
    showWhole();
    view.current?.find();
  }
  useActions("Source", [
    { title: "Select words in the source", keys: "v", run: () => view.current?.focus() },
    { title: "Find in the source", keys: ["slash", "mod+f"], run: find },
    { title: "Show the whole source", keys: "w", run: showWhole },
    { title: "Open the original file", keys: "o", run: () => original && openOriginal() },
  ]);

  return (
    <section className="fill review-pane" aria-label="Saved source">
      <div className="toolbar">
        {!isPartial && onSelect && <Keys keys="v" />}
        <span className="grow truncate small muted">
          {isPartial
            ? `Characters ${formatCount(excerpt.start)} to ${formatCount(excerpt.end)} of ${formatCount(excerpt.length)}`
            : onSelect
              ? "Select words to fill the field"
              : "Saved source"}
        </span>
        {isPartial && (
          <Button size="small" keys="w" busy={whole.isLoading} onClick={showWhole}>
            Show all
          </Button>
        )}
        {original && <IconButton icon={ExternalLink} label="Open the original" keys="o" onClick={openOriginal} />}
        <IconButton icon={Search} label="Find in the source" keys="slash" onClick={find} />
      </div>
      {error && <ErrorNotice error={error} />}
      {document.error !== null && (
        <div className="padded">
          <Notice
            tone="warning"
            actions={
              original && (
                <Button size="small" keys="o" onClick={openOriginal}>
                  Open the original
                </Button>
              )
            }
          >
            This file gave no text. Enter its values by hand.
          </Notice>
        </div>
      )}
      <SourceView ref={view} excerpt={excerpt} marks={marks} target={{ key: field.id, position }} onSelect={onSelect} />
    </section>
  );
}
