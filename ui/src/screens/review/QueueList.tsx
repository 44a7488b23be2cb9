import { VirtualList } from "@/components";
import type { Queue } from "./useQueue";
import { DOUBTS, shortTitle, valueText } from "./values";

export function QueueList({ queue: { entries, index, select, loadPast } }: { queue: Queue }) {
  if (entries.length === 0) return <p className="padded muted">The queue is empty.</p>;
  return (
    <VirtualList
      label="Queue"
      count={entries.length}
      rowHeight={48}
      selected={index}
      onSelect={(chosen) => select(entries[chosen])}
      onRange={(_, end) => loadPast(end)}
    >
      {(row) => {
        const entry = entries[row];
        return (
          entry && (
            <div className="grow">
              <p className="truncate">
                <strong>{entry.field}</strong> <span className="muted">{valueText(entry.guess)}</span>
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
}
