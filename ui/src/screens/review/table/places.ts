// Where the cursor goes in a table.
import type { TablePage } from "@/api";

export interface Place {
  row: number;
  column: number;
}

const within = (index: number, count: number) => Math.max(0, Math.min(count - 1, index));

/** A step past a row's end goes on in the next row. */
export function stepped({ total, columns }: TablePage, from: Place, rows: number, cells: number): Place {
  const width = columns.length;
  const cell = within(within(from.row + rows, total) * width + from.column + cells, total * width);
  return { row: Math.floor(cell / width), column: cell % width };
}

/** The first thing to decide after `from`, or else the first of all. */
export function nextDoubt({ doubts }: TablePage, from?: Place): Place | undefined {
  const places = doubts.map(([row, column]) => ({ row, column: column ?? 0 }));
  const isLater = ({ row, column }: Place) => !from || row > from.row || (row === from.row && column > from.column);
  return places.find(isLater) ?? places[0];
}
