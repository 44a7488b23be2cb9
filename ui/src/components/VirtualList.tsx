import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { useEffect, useEffectEvent, useId, useRef, type KeyboardEvent, type ReactNode } from "react";

interface VirtualListProps {
  label: string;
  count: number;
  rowHeight: number;
  /** Draws one row's content. */
  children: (index: number) => ReactNode;
  /** The chosen row, which is kept in view. */
  selected?: number;
  /** With it the list is a listbox: a click or the arrow keys choose a row, which then must hold no controls. */
  onSelect?: (index: number) => void;
  /** Told which rows are drawn (`end` is exclusive), so that they can be fetched by the page. */
  onRange?: (start: number, end: number) => void;
  className?: string;
}

/** A list of equal rows that draws only those in view. It fills its parent. */
export function VirtualList({
  label,
  count,
  rowHeight,
  children,
  selected,
  onSelect,
  onRange,
  className,
}: VirtualListProps) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  const rows = virtualizer.getVirtualItems();
  const start = rows[0]?.index ?? 0;
  const end = start + rows.length;

  const reportRange = useEffectEvent(() => onRange?.(start, end));
  useEffect(() => void reportRange(), [start, end]);
  useEffect(() => {
    if (selected !== undefined && selected >= 0) virtualizer.scrollToIndex(selected);
  }, [selected, virtualizer]);

  function move(event: KeyboardEvent) {
    const page = Math.floor(event.currentTarget.clientHeight / rowHeight);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: count, Home: -count }[event.key];
    if (!onSelect || step === undefined || count === 0) return;
    event.preventDefault();
    onSelect(Math.max(0, Math.min(count - 1, (selected ?? -1) + step)));
  }

  const selectedIsDrawn = onSelect && selected !== undefined && selected >= start && selected < end;
  return (
    <div
      ref={scroller}
      className={clsx("scroll virtual-list", className)}
      role={onSelect ? "listbox" : "list"}
      aria-label={label}
      aria-activedescendant={selectedIsDrawn ? `${id}-${selected}` : undefined}
      tabIndex={0}
      onKeyDown={move}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ index, start: top }) => (
          <div
            key={index}
            id={`${id}-${index}`}
            className="virtual-row"
            style={{ top, height: rowHeight }}
            role={onSelect ? "option" : "listitem"}
            aria-selected={onSelect && index === selected}
            aria-posinset={index + 1}
            aria-setsize={count}
            onClick={() => onSelect?.(index)}
          >
            {children(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
