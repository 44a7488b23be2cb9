// A document's fields. The one under review unfolds, with its reason, its candidates and what can be done with it.
import { Check, CircleHelp, Pencil, type LucideIcon } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import type { ReviewField } from "@/api";
import { Badge, Keys, Name, Progress, type Tone } from "@/components";
import { formatPercent } from "@/lib/format";
import { LearnedFrom } from "./LearnedFrom";
import { objectionsTo, RULES } from "./objections";
import { CANDIDATE_KEYS } from "./SourcePane";
import { candidateDigit, dateInWords, describeAsk, DOUBTS, isReviewed, shownValue, STATES } from "./values";

function StateBadge({ field }: { field: ReviewField }) {
  const [tone, icon]: [Tone, LucideIcon?] = field.doubt
    ? ["warning", CircleHelp]
    : isReviewed(field)
      ? ["success", field.state === "corrected" ? Pencil : Check]
      : ["neutral"];
  const isLearned = field.state === "accepted" && field.judged.learned;
  return (
    <Badge tone={tone} icon={icon}>
      <span className="state-word">
        {field.doubt ? DOUBTS[field.doubt].label : isLearned ? "Learned" : STATES[field.state]}
      </span>
    </Badge>
  );
}

const Value = ({ text }: { text?: string }) => text || <span className="faint">no value</span>;

function SpelledValue({ value, text, field }: { value: unknown; text?: string; field: ReviewField }) {
  const words = dateInWords(value, field.ask);
  return (
    <>
      <Value text={text} />
      {words && <span className="date-in-words muted"> {words}</span>}
    </>
  );
}

interface FieldListProps {
  fields: ReviewField[];
  current: ReviewField;
  onField: (id: string) => void;
  onPick: (index: number) => void;
  /** The controls of the current field. */
  children: ReactNode;
}

export function FieldList({ fields, current, onField, onPick, children }: FieldListProps) {
  return (
    <div className="scroll field-list" tabIndex={0} role="group" aria-label="Fields">
      {fields.map((field) =>
        field.id === current.id ? (
          <CurrentField key={field.id} field={field} onPick={onPick}>
            {children}
          </CurrentField>
        ) : (
          <button key={field.id} className="list-row" onClick={() => onField(field.id)}>
            <span className="field-name">
              <Name>{field.name}</Name>
            </span>
            <span className="field-value grow truncate">
              <Value text={field.text} />
            </span>
            <StateBadge field={field} />
          </button>
        ),
      )}
    </div>
  );
}

function CurrentField({
  field,
  onPick,
  children,
}: { field: ReviewField } & Pick<FieldListProps, "onPick" | "children">) {
  const { guess, confidence, candidates, problem, furtherDoubt } = field.judged;
  const [objection] = objectionsTo(field);
  const card = useRef<HTMLDivElement>(null);
  // It grows when the editor opens. An observer also runs after layout, and so forces none.
  useEffect(() => {
    const keepInView = new ResizeObserver(() => card.current?.scrollIntoView({ block: "nearest" }));
    if (card.current) keepInView.observe(card.current);
    return () => keepInView.disconnect();
  }, []);
  return (
    <div ref={card} className="current-field" data-field={field.id}>
      <div>
        <div className="row">
          <h3 className="grow field-heading">
            <Name>{field.name}</Name>
          </h3>
          <StateBadge field={field} />
        </div>
        <p className="small faint">{describeAsk(field.ask)}</p>
      </div>
      <p className="current-value">
        <SpelledValue value={shownValue(field)} text={field.text} field={field} />
      </p>
      {field.state === "corrected"
        ? guess !== null && <p className="small muted">The reader said {field.guessText}.</p>
        : confidence !== null && (
            <div className="row small muted numeric">
              <Progress value={confidence} label="Confidence" tone={field.doubt ? "warning" : undefined} />
              {formatPercent(confidence)}
            </div>
          )}
      {field.doubt && (
        <p className="small muted">
          {problem ?? DOUBTS[field.doubt].explanation}{" "}
          {objection ? RULES[objection.rule] : furtherDoubt && DOUBTS[furtherDoubt].explanation}
        </p>
      )}
      {field.judged.learned && <LearnedFrom learned={field.judged.learned} />}
      {candidates.length > 0 && (
        <div className="candidates" role="group" aria-label="Other candidates">
          {candidates.slice(0, CANDIDATE_KEYS.length).map(({ value, confidence }, index) => (
            <button key={index} className="list-row" onClick={() => onPick(index)}>
              <Keys keys={String(candidateDigit(field, index))} />
              <span className="field-value grow truncate">
                <SpelledValue value={value} text={field.candidateTexts[index]} field={field} />
              </span>
              {confidence !== null && <span className="small numeric">{formatPercent(confidence)}</span>}
            </button>
          ))}
        </div>
      )}
      {children}
    </div>
  );
}
