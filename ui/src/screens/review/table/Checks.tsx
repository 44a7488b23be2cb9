import { Check, CircleAlert } from "lucide-react";
import type { CheckView } from "@/api";

const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** What speaks for and against a table. A check that has a row or words leads to them. */
export function Checks({ checks, onCheck }: { checks: CheckView[]; onCheck: (check: CheckView) => void }) {
  return (
    <div className="table-checks small" role="status" aria-label="Checks">
      {checks.length === 0 && <span className="muted">No printed total or other sum checks these rows.</span>}
      {checks.map((check, index) => (
        <button
          key={index}
          data-tone={check.holds ? "success" : "warning"}
          disabled={check.row === null && check.span === null}
          onClick={() => onCheck(check)}
        >
          {check.holds ? <Check aria-label="Holds" /> : <CircleAlert aria-label="Fails" />}
          {sentence(check.text)}
        </button>
      ))}
    </div>
  );
}
