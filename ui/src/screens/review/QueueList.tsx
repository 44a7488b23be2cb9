import { memo, useEffect, useState } from "react";
import type { QueueEntry } from "@/api";
import { VirtualList } from "@/components";
import { DOUBTS, shortTitle } from "./values";

interface QueueListProps {
  entries: QueueEntry[];
  index: number;
  onSelect: (entry?: QueueEntry) => void;
  onRange: (start: number, end: number) => void;
}

/** It follows one painted frame behind, so that the next field shows first. */
export function QueueList({ list }: { list: QueueListProps }) {
  const [shown, setShown] = useState(list);
  useEffect(() => {
    const frame = requestAnimationFrame(() => setTimeout(() => setShown(list)));
    return () => cancelAnimationFrame(frame);
  }, [list]);
  return <Entries {...shown} />;
}

const Entries = memo(function Entries({ entries, index, onSelect, onRange }: QueueListProps) {
  if (entries.length === 0) return <p className="padded muted">The queue is empty.</p>;
  return (
    <VirtualList
      label="Queue"
      count={entries.length}
      rowHeight={48}
      selected={index}
      onSelect={(chosen) => onSelect(entries[chosen])}
      onRange={onRange}
    >
      {(row) => {
        const entry = entries[row];
        return (
          entry && (
            <div className="grow">
              <p className="truncate">
                <strong>{entry.field}</strong> <span className="muted">{entry.text}</span>
              </p>
              <p className="truncate small muted">
                {entry.reason && DOUBTS[entry.reason].label} · {shortTitle(entry.title)}
              </p>
            </div>
          )
        );
      }}
    </VirtualList>
  );
});
