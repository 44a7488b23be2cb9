// The rows of a table. Only those in view are drawn.
import { ChevronDown, CircleAlert } from "lucide-react";
import { useEffect, useRef, type CSSProperties } from "react";
import type { CellView, ColumnView, RowView, TablePage } from "@/api";
import { VirtualList } from "@/components";
import { formatCount } from "@/lib/format";
import { DOUBTS, STATES } from "../values";
import type { Place } from "./places";

const ROW_HEIGHT = 28;
const FIGURES = ["number", "integer", "money", "duration"];
const WIDTHS = { text: 140, other: 88, gutter: 52 };

const isText = ({ spec }: ColumnView) => spec.type === "text";

interface CellProps {
  cell: CellView;
  column: ColumnView;
  isCurrent: boolean;
  /** Words that were typed for it. */
  unsaved?: string;
  onClick: () => void;
  onDoubleClick: () => void;
}

function Cell({ cell, column, isCurrent, unsaved, ...clicks }: CellProps) {
  const text = unsaved ?? cell.text;
  return (
    <span
      className="table-cell truncate"
      data-state={cell.doubt ? "doubtful" : cell.state}
      data-figure={FIGURES.includes(column.spec.type) || undefined}
      data-unsaved={unsaved !== undefined || undefined}
      aria-current={isCurrent || undefined}
      title={`${text}\n${cell.doubt ? DOUBTS[cell.doubt].label : STATES[cell.state]}`.trim()}
      {...clicks}
    >
      {text || (cell.doubt ? "?" : "")}
    </span>
  );
}

interface TableGridProps {
  name: string;
  page: TablePage;
  rowAt: (index: number) => RowView | undefined;
  cursor: Place;
  unsavedAt: (row: string, column: number) => string | undefined;
  onCursor: (place: Place) => void;
  onEdit: () => void;
  onHeading: (column: number) => void;
  onRange: (start: number) => void;
}

export function TableGrid({
  name,
  page,
  rowAt,
  cursor,
  unsavedAt,
  onCursor,
  onEdit,
  onHeading,
  onRange,
}: TableGridProps) {
  const { columns, total } = page;
  const head = useRef<HTMLDivElement>(null);
  useEffect(() => {
    head.current?.children[cursor.column + 1]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [cursor.column]);

  const least = (column: ColumnView) => (isText(column) ? WIDTHS.text : WIDTHS.other);
  const tracks = columns.map((column) => `minmax(${least(column)}px, ${isText(column) ? 3 : 1}fr)`);
  const style = {
    "--tracks": `${WIDTHS.gutter}px ${tracks.join(" ")}`,
    minWidth: columns.reduce((sum, column) => sum + least(column), WIDTHS.gutter),
  } as CSSProperties;

  return (
    <div className="table-grid">
      <div className="fill" style={style}>
        <div ref={head} className="table-head">
          <span />
          {columns.map((column, index) => (
            <button
              key={column.name}
              data-figure={FIGURES.includes(column.spec.type) || undefined}
              title="Read this column under another heading"
              disabled={page.headings.length === 0}
              onClick={() => onHeading(index)}
            >
              <span className="truncate">{column.name}</span>
              <span className="small faint table-heading">
                <span className="truncate">{column.heading ? headingText(column.heading) : "not found"}</span>
                {page.headings.length > 0 && <ChevronDown />}
              </span>
            </button>
          ))}
        </div>
        <VirtualList
          label={`Rows of ${name}`}
          count={total}
          rowHeight={ROW_HEIGHT}
          selected={cursor.row}
          onRange={onRange}
        >
          {(index) => {
            const row = rowAt(index);
            return (
              <>
                <span
                  className="table-gutter small numeric"
                  data-failed={row?.problems[0] && true}
                  title={row?.problems.join("\n")}
                >
                  {row?.problems[0] && <CircleAlert aria-label={row.problems[0]} />}
                  {formatCount(index + 1)}
                </span>
                {columns.map((column, place) => {
                  const cell = row?.cells[place];
                  return (
                    cell && (
                      <Cell
                        key={column.name}
                        {...{ cell, column }}
                        isCurrent={index === cursor.row && place === cursor.column}
                        unsaved={unsavedAt(row.id, place)}
                        onClick={() => onCursor({ row: index, column: place })}
                        onDoubleClick={onEdit}
                      />
                    )
                  );
                })}
              </>
            );
          }}
        </VirtualList>
      </div>
    </div>
  );
}

export const headingText = ({ text, index }: { text: string; index: number }) => text || `Column ${index + 1}`;
