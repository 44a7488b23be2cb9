import { ExternalLink, Search } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";
import { call, useQuery, type Gap, type ReviewDocument, type ReviewField, type Span } from "@/api";
import { useActions } from "@/app/actions";
import { Button, ErrorNotice, IconButton, Keys, Notice } from "@/components";
import { formatCount, plural } from "@/lib/format";
import { excerptAround } from "./excerpts";
import { objectionsTo, RULES } from "./objections";
import { IMMUTABLE, pageAt } from "./pages";
import { PageView } from "./PageView";
import { SourceView, type Mark, type Selection, type SourceHandle } from "./SourceView";

export const CANDIDATE_KEYS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

function marksOf(document: ReviewDocument, current: ReviewField): Mark[] {
  const values = document.fields.flatMap(({ id, name, spans }) =>
    spans.map((span): Mark => ({ span, kind: id === current.id ? "current" : "other", title: name })),
  );
  const candidates = CANDIDATE_KEYS.flatMap((digit): Mark[] => {
    const { span } = current.judged.candidates[digit - 1] ?? {};
    return span ? [{ span, kind: "candidate", title: current.candidateTexts[digit - 1] ?? "", digit }] : [];
  });
  const objections = objectionsTo(current).flatMap(({ rule, span }): Mark[] =>
    span ? [{ span, kind: "objection", title: RULES[rule] }] : [],
  );
  return [...values, ...candidates, ...objections];
}

interface SourcePaneProps {
  document: ReviewDocument;
  field: ReviewField;
  /** The words of a correction that is not saved yet. */
  selected: Span[];
  /** Absent where words cannot be the value: for a question, or a file with no text. */
  onSelect?: (selection: Selection) => void;
}

/** A person's choice of page or text holds from one document to the next. */
const usePrefersText = create(() => ({ prefersText: false }));

export function SourcePane({ document, field, selected, onSelect }: SourcePaneProps) {
  const { source, original, pages, gaps } = document;
  const view = useRef<SourceHandle>(null);
  const [wholeSource, setWholeSource] = useState<string>();
  const position = (field.spans[0] ?? objectionsTo(field)[0]?.span ?? field.judged.candidates[0]?.span)?.[0];
  const marks = useMemo(() => marksOf(document, field), [document, field]);

  // In a mail, only the attachments are pages, so the view follows the field unless a key has just said otherwise.
  const isOnPage = position === undefined ? pages[0]?.span[0] === 0 : pageAt(pages, position) >= 0;
  const [choice, setChoice] = useState<{ field: string; text: boolean }>();
  const { prefersText } = usePrefersText();
  const showsText = pages.length === 0 || (choice?.field === field.id ? choice.text : prefersText || !isOnPage);
  const show = (text: boolean) => flushSync(() => setChoice({ field: field.id, text }));
  function switchView() {
    usePrefersText.setState({ prefersText: !showsText });
    show(!showsText);
  }

  const around = useQuery("source_excerpt", excerptAround(source, position), IMMUTABLE);
  const whole = useQuery("source_excerpt", wholeSource === source ? { source, start: 0 } : undefined, IMMUTABLE);
  const [excerpt, error] = [whole.data ?? around.data, whole.error ?? around.error];
  const isPartial = excerpt && excerpt.end - excerpt.start < excerpt.length;

  function showWhole() {
    show(true);
    if (isPartial) setWholeSource(source);
  }
  function placeCaret() {
    show(true);
    view.current?.focus();
  }
  function find() {
    showWhole();
    view.current?.find();
  }
  const openOriginal = () => call("open_original", { reading: document.id });
  useActions("Source", [
    { title: "Switch between the page and its text", keys: "p", enabled: pages.length > 0, run: switchView },
    { title: "Select words in the source", keys: "v", run: placeCaret },
    { title: "Find in the source", keys: ["slash", "mod+f"], run: find },
    { title: "Show the whole source", keys: "w", run: showWhole },
    { title: "Open the original file", keys: "o", run: () => original && openOriginal() },
  ]);

  const actions = (
    <>
      {pages.length > 0 && (
        <Button size="small" keys="p" onClick={switchView}>
          {showsText ? "Page" : "Text"}
        </Button>
      )}
      {original && <IconButton icon={ExternalLink} label="Open the original" keys="o" onClick={openOriginal} />}
    </>
  );
  const openButton = original && (
    <Button size="small" keys="o" onClick={openOriginal}>
      Open the original
    </Button>
  );
  const unread = document.error === null ? describeGaps(gaps) : "This file gave no text. Enter its values by hand.";
  const notice = unread && (
    <div className="padded">
      <Notice tone="warning" actions={openButton}>
        {unread}
      </Notice>
    </div>
  );
  const target = { key: field.id, position };

  return (
    <section className="fill review-pane" aria-label="Saved source">
      {showsText ? (
        <>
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
            <IconButton icon={Search} label="Find in the source" keys="slash" onClick={find} />
            {actions}
          </div>
          {error && <ErrorNotice error={error} />}
          {notice}
          <SourceView ref={view} excerpt={excerpt} marks={marks} target={target} onSelect={onSelect} />
        </>
      ) : (
        <PageView
          key={source}
          {...{ document, marks, selected, onSelect, actions }}
          target={isOnPage ? target : { key: field.id }}
        >
          {notice}
        </PageView>
      )}
    </section>
  );
}

function describeGaps([first, ...others]: Gap[]) {
  const more = others.length > 0 ? ` ${plural(others.length, "other part")} could not be read either.` : "";
  return first && `Not read: ${first.what}. Cause: ${first.cause}${more}`;
}
