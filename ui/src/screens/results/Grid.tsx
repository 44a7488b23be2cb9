// A table of any length that draws only the rows in view. The arrow keys move from cell to cell.
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { useEffect, useEffectEvent, useId, useRef, type KeyboardEvent, type ReactNode } from "react";
import { Name } from "@/components";
import { useRemembered } from "@/lib/useRemembered";

const ROW_HEIGHT = 34;
const COLUMN_WIDTH = 124;
const OVERSCAN = 6;

/** However the window is resized. */
export const mostRowsDrawn = () => Math.ceil(Math.max(screen.height, innerHeight) / ROW_HEIGHT) + 2 * OVERSCAN;

export interface Cell {
  content: ReactNode;
  title?: string;
  tone?: "warning" | "danger";
  /** It is set flush right, so that amounts line up. */
  isFigure?: boolean;
}

export interface Order {
  column: number;
  descending: boolean;
}

interface GridProps {
  /** What its active cell is remembered under. */
  table: string;
  label: string;
  columns: string[];
  count: number;
  /** `undefined` while the row loads. */
  row: (index: number) => Cell[] | undefined;
  /** Told the first row that is drawn. */
  onScroll: (first: number) => void;
  order?: Order;
  onOrder: (order?: Order) => void;
  onOpen?: (row: number, column: number) => unknown;
}

export function Grid({ table, label, columns, count, row, onScroll, order, onOrder, onOpen }: GridProps) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [[wantedRow, activeColumn], setActive] = useRemembered<[number, number]>(`${table} cell`, [0, 0]);
  const activeRow = Math.min(wantedRow, count - 1);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: OVERSCAN,
  });
  const drawn = virtualizer.getVirtualItems();
  const first = drawn[0]?.index ?? 0;
  const reportScroll = useEffectEvent(() => onScroll(first));
  useEffect(() => void reportScroll(), [first]);

  // The keys work at once, unless they are someone else's.
  const resume = useEffectEvent(() => {
    virtualizer.scrollToIndex(activeRow);
    scroller.current?.scrollTo({ left: (activeColumn + 1) * COLUMN_WIDTH - scroller.current.clientWidth });
    if (document.activeElement === document.body) scroller.current?.focus();
  });
  useEffect(() => resume(), []);

  /** Up, then down, then as the rows came. */
  function cycleOrder(column: number) {
    if (order?.column !== column) onOrder({ column, descending: false });
    else onOrder(order.descending ? undefined : { column, descending: true });
  }

  function keyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
    const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 1;
    const down = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: count, Home: -count }[event.key];
    const right = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (event.key === "Enter") onOpen?.(activeRow, activeColumn);
    else if (event.key === "s") cycleOrder(activeColumn);
    else if (down === undefined && right === undefined) return;
    event.preventDefault();
    const within = (place: number, length: number) => Math.max(0, Math.min(length - 1, place));
    const [toRow, toColumn] = [
      within(activeRow + (down ?? 0), count),
      within(activeColumn + (right ?? 0), columns.length),
    ];
    setActive([toRow, toColumn]);
    virtualizer.scrollToIndex(toRow);
    if (right)
      document.getElementById(`${id}-${toRow}-${toColumn}`)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const isActiveDrawn = drawn.some(({ index }) => index === activeRow);
  return (
    <div
      ref={scroller}
      className="scroll grid"
      role="grid"
      aria-label={label}
      aria-rowcount={count + 1}
      aria-activedescendant={isActiveDrawn ? `${id}-${activeRow}-${activeColumn}` : undefined}
      tabIndex={0}
      onKeyDown={keyDown}
    >
      <div
        role="rowgroup"
        style={{ height: virtualizer.getTotalSize() + ROW_HEIGHT, minWidth: columns.length * COLUMN_WIDTH }}
      >
        <div role="row" className="grid-head" aria-rowindex={1}>
          {columns.map((name, column) => {
            const direction = order?.column !== column ? undefined : order.descending ? "descending" : "ascending";
            return (
              <div key={column} role="columnheader" aria-sort={direction}>
                <button tabIndex={-1} title={`Sort by ${name} (S)`} onClick={() => cycleOrder(column)}>
                  <span>
                    <Name>{name || "(no name)"}</Name>
                  </span>
                  {direction && (order?.descending ? <ArrowDown /> : <ArrowUp />)}
                </button>
              </div>
            );
          })}
        </div>
        {drawn.map(({ index, start }) => {
          const cells = row(index);
          return (
            <div key={index} role="row" aria-rowindex={index + 2} style={{ top: start }}>
              {columns.map((_, column) => (
                <div
                  key={column}
                  id={`${id}-${index}-${column}`}
                  role="gridcell"
                  aria-selected={index === activeRow && column === activeColumn}
                  data-figure={cells?.[column]?.isFigure || undefined}
                  data-tone={cells?.[column]?.tone}
                  title={cells?.[column]?.title}
                  onClick={() => {
                    setActive([index, column]);
                    onOpen?.(index, column);
                  }}
                >
                  {cells?.[column]?.content}
                </div>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
