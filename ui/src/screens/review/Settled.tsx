// What the latest review settled in other documents of its layout, with a way to look and to undo.
import { useState } from "react";
import { call, useQuery, type QueueEntry } from "@/api";
import { Button, Dialog, Notice, toast, VirtualList } from "@/components";
import { formatCount, plural } from "@/lib/format";
import { ON_REVIEWS } from "./useQueue";
import { shortTitle } from "./values";

interface SettledProps {
  /** The fields of each recent decision, the newest first. */
  decisions: string[][];
  onEntry: (entry: QueueEntry) => void;
}

export function Settled({ decisions, onEntry }: SettledProps) {
  // After an undo, an earlier decision's notice must not take its place under the pointer.
  const [undone, setUndone] = useState<string[]>();
  const since = undone && decisions.includes(undone) ? decisions.slice(0, decisions.indexOf(undone)) : decisions;
  const wanted = since.length > 0 ? { decisions: since } : undefined;
  const settled = useQuery("last_settled", wanted, { ...ON_REVIEWS, keepPrevious: true }).data;
  const [isOpen, setOpen] = useState(false);
  if (!wanted || !settled) return null;
  const { count, entries, lessons } = settled;

  async function undo() {
    await call("forget_lessons", { lessons });
    setUndone(decisions[0]);
    toast(`${plural(count, "field goes", "fields go")} back to the queue. Your review stays.`);
  }

  function show(entry?: QueueEntry) {
    setOpen(false);
    if (entry) onEntry(entry);
  }

  const actions = (
    <>
      <Button size="small" onClick={() => setOpen(true)}>
        Look
      </Button>
      <Button size="small" onClick={undo}>
        Undo that
      </Button>
    </>
  );
  return (
    <div className="settled">
      <Notice tone="success" actions={actions}>
        This settled {formatCount(count)} more.
      </Notice>
      {isOpen && (
        <Dialog
          title="Settled by your review"
          description="These stand in the same place of the same layout. Choose one to see it beside its source."
          width={680}
          onClose={() => setOpen(false)}
        >
          <div className="well bulk-preview">
            <VirtualList label="Settled fields" count={entries.length} rowHeight={28}>
              {(index) => {
                const entry = entries[index];
                return (
                  entry && (
                    <>
                      <span className="grow truncate">
                        <button type="button" className="settled-link" onClick={() => show(entry)}>
                          {shortTitle(entry.title)}
                        </button>
                      </span>
                      <span className="field-name truncate muted">{entry.field}</span>
                      <span className="grow truncate">{entry.text || "absent"}</span>
                    </>
                  )
                );
              }}
            </VirtualList>
          </div>
          {count > entries.length && <p className="small muted">These are the first {formatCount(entries.length)}.</p>}
        </Dialog>
      )}
    </div>
  );
}
