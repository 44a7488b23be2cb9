import { useState } from "react";
import { useQuery, type QueueEntry, type QueueFilter } from "@/api";
import { Checkbox, Dialog, Field, Input, Loaded, VirtualList } from "@/components";
import { formatCount, formatPercent, plural } from "@/lib/format";
import { ON_REVIEWS } from "./useQueue";
import { DOUBTS, isRowCount, shortTitle } from "./values";

const MOST_AT_ONCE = 5000;

interface BulkAcceptProps {
  filter: QueueFilter;
  onAccept: (fields: string[]) => Promise<void>;
  onClose: () => void;
}

/** Accepts exactly the guesses that it lists. A spot check or a table is never among them, since someone must look at it. */
export function BulkAccept({ filter, onAccept, onClose }: BulkAcceptProps) {
  const [percent, setPercent] = useState("70");
  const [anyReason, setAnyReason] = useState(filter.doubt !== undefined && filter.doubt !== "low_confidence");
  const confidence = Number(percent) / 100;
  const wanted = percent === "" ? undefined : { filter: { ...filter, confidence }, limit: MOST_AT_ONCE };
  const query = useQuery("review_queue", wanted, ON_REVIEWS);
  const isPlain = ({ reason, furtherDoubt }: QueueEntry) =>
    (reason === "low_confidence" || reason === "requested") && !furtherDoubt;
  const confident = (query.data ?? []).filter(
    ({ guess, reason }) => guess !== null && !isRowCount(guess) && reason !== "spot_check",
  );
  const listed = confident.filter((entry) => anyReason || isPlain(entry));

  return (
    <Dialog
      title="Accept in bulk"
      description="These guesses become values. One Undo takes them all back."
      width={680}
      onClose={onClose}
      submit={{
        label: `Accept ${plural(listed.length, "guess", "guesses")}`,
        disabled: listed.length === 0,
        run: () => onAccept(listed.map(({ id }) => id)),
      }}
    >
      <Field label="Least confidence, in percent">
        <Input type="number" min={0} max={100} value={percent} onValue={setPercent} />
      </Field>
      <Checkbox checked={anyReason} onValue={setAnyReason}>
        Also guesses that are hedged, ambiguous, in conflict or not in the source
      </Checkbox>
      <div className="well bulk-preview">
        <Loaded query={query}>
          {() =>
            listed.length === 0 ? (
              <p className="padded muted">
                {confident.length > 0
                  ? `${plural(confident.length, "confident guess is", "confident guesses are")} in doubt for another reason. Tick the box above to list them.`
                  : "No open guess is that confident."}
              </p>
            ) : (
              <VirtualList label="Guesses to accept" count={listed.length} rowHeight={28}>
                {(index) => {
                  const entry = listed[index];
                  return (
                    entry && (
                      <>
                        <span className="grow truncate muted">{shortTitle(entry.title)}</span>
                        <span className="field-name truncate muted">{entry.field}</span>
                        <span className="grow truncate">{entry.text}</span>
                        <span className="field-name truncate small muted">
                          {entry.reason && DOUBTS[entry.furtherDoubt ?? entry.reason].label}
                        </span>
                        <span className="small muted numeric">{formatPercent(entry.confidence ?? 0)}</span>
                      </>
                    )
                  );
                }}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
      {query.data?.length === MOST_AT_ONCE && (
        <p className="small muted">It takes the first {formatCount(MOST_AT_ONCE)} at a time.</p>
      )}
    </Dialog>
  );
}
