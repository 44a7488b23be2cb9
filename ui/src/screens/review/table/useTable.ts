// A table's rows, fetched by the page, and the edits to it.
import { useRef, useState } from "react";
import { call, remember, useQuery, type RowView, type TableAction } from "@/api";
import { ON_REVIEWS } from "../useQueue";

/** The rows in hand are three blocks: the one in view, and one on each side. */
const BLOCK = 50;

const pageAround = (field: string, row: number) => ({
  field,
  offset: Math.max(0, Math.floor(row / BLOCK) - 1) * BLOCK,
  limit: 3 * BLOCK,
});

export function useTable(field: string, cursorRow: number) {
  const [firstInView, setFirstInView] = useState(cursorRow);
  const [inView, atCursor] = [pageAround(field, firstInView), pageAround(field, cursorRow)];
  const options = { ...ON_REVIEWS, keepPrevious: true };
  const shown = useQuery("table_page", inView, options).data;
  const query = useQuery("table_page", atCursor, options);
  const saving = useRef<Promise<unknown>>(undefined);

  const rowAt = (index: number): RowView | undefined =>
    [query.data, shown].map((page) => page?.rows[index - page.offset]).find(Boolean);

  /**
   * Gives the table as it stands once the edit is on the disk. Typed words wait for their turn. Any other edit that
   * comes while one is being saved was meant for a table that nobody has seen yet, and gives nothing.
   */
  async function edit(action: TableAction, { isTyped = false } = {}) {
    if (saving.current && !isTyped) return undefined;
    async function save() {
      await call("edit_table", { field, action });
      const page = await call("table_page", atCursor);
      remember("table_page", atCursor, page);
      return page;
    }
    const saved = saving.current?.then(save, save) ?? save();
    saving.current = saved;
    return saved.finally(() => saving.current === saved && (saving.current = undefined));
  }

  return { query, rowAt, edit, onRange: setFirstInView };
}
