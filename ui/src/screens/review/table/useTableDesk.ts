// The cursor in a table, the words that are typed and not saved yet, and a key for each decision.
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import {
  asApiError,
  useQuery,
  type CheckView,
  type ReviewAction,
  type ReviewDocument,
  type ReviewField,
  type TableAction,
} from "@/api";
import { useActions, type Action } from "@/app/actions";
import { toast } from "@/components";
import { plural } from "@/lib/format";
import { useRemembered } from "@/lib/useRemembered";
import { spansOf, type Draft } from "../CorrectionEditor";
import { dropFocus } from "../dropFocus";
import { CANDIDATE_KEYS } from "../SourcePane";
import type { Queue } from "../useQueue";
import { nextDoubt, stepped, type Place } from "./places";
import { useTable } from "./useTable";

const ROWS_A_PAGE = 20;

export interface TableProps {
  document: ReviewDocument;
  field: ReviewField;
  queue: Queue;
}

export function useTableDesk({ document, field, queue }: TableProps) {
  const [chosen, setChosen] = useRemembered<Place | undefined>(`table ${field.id} cursor`, undefined);
  const [drafts, setDrafts] = useRemembered<Record<string, Draft | undefined>>(`table ${field.id} drafts`, {});
  const [pointedAt, setPointedAt] = useState<CheckView>();
  const [isRepointing, setRepointing] = useState(false);
  const [wasQueued] = useState(field.doubt !== null);
  const input = useRef<HTMLInputElement>(null);
  const latestDrafts = useRef(drafts);
  const beingSaved = useRef(new WeakSet<Draft>());
  const toldOfUnsaved = useRef(false);
  const table = useTable(field.id, chosen?.row ?? 0);
  const page = table.query.data;
  if (!chosen && page) setChosen(nextDoubt(page) ?? { row: 0, column: 0 });

  const cursor = { row: Math.max(0, Math.min(chosen?.row ?? 0, (page?.total ?? 0) - 1)), column: chosen?.column ?? 0 };
  const [row, column] = [table.rowAt(cursor.row), page?.columns[cursor.column]];
  const cell = row?.cells[cursor.column];
  const draftKey = `${row?.id} ${cursor.column}`;
  const draft = drafts[draftKey];
  function setDraft(changed?: Draft) {
    latestDrafts.current = { ...latestDrafts.current, [draftKey]: changed };
    setDrafts(latestDrafts.current);
  }

  const typed = row && draft?.text.trim() ? { text: draft.text, spans: spansOf(draft) } : undefined;
  const asked = row && typed && { field: field.id, row: row.id, column: cursor.column, ...typed };
  const preview = useQuery("preview_cell", asked, { keepPrevious: true });
  const previewed = asked && preview.data;

  function moveTo(place?: Place) {
    setPointedAt(undefined);
    if (place) setChosen(place);
  }
  const move = (rows: number, columns = 0) => page && moveTo(stepped(page, cursor, rows, columns));

  async function edit(action: TableAction, options?: { isTyped: boolean }) {
    const edited = await table.edit(action, options);
    if (edited) queue.recordEdit(document.run);
    return edited;
  }

  async function decideCell(action: ReviewAction) {
    const edited = row && (await edit({ type: "cell", row: row.id, column: cursor.column, action }));
    if (!edited) return;
    setDraft(undefined);
    dropFocus();
    if (cell?.doubt) moveTo(nextDoubt(edited, cursor));
  }

  /** With a `step` the cursor goes on at once, so that no key of the next value is lost while this one is saved. */
  async function save(step?: number) {
    if (!draft) return cell?.doubt && cell.judged.guess !== null ? decideCell({ type: "accept" }) : dropFocus();
    if (!row || beingSaved.current.has(draft)) return;
    beingSaved.current.add(draft);
    if (step) {
      flushSync(() => move(0, step));
      correct();
    }
    const action: ReviewAction = typed ? { type: "correct", ...typed } : { type: "reject" };
    try {
      const edited = await edit({ type: "cell", row: row.id, column: cursor.column, action }, { isTyped: true });
      if (latestDrafts.current[draftKey] === draft) setDraft(undefined);
      if (step) return;
      dropFocus();
      if (cell?.doubt) moveTo(edited && nextDoubt(edited, cursor));
    } catch (thrown) {
      setDraft({ ...draft, error: asApiError(thrown).message });
      moveTo(cursor);
    }
  }

  function correct() {
    input.current?.focus();
    input.current?.select();
  }

  async function accept() {
    if (draft) return save();
    if (cell?.doubt) return cell.judged.guess === null ? correct() : decideCell({ type: "accept" });
    const edited = row?.problems.length ? await edit({ type: "keepRow", row: row.id }) : page;
    moveTo(edited && nextDoubt(edited, cursor));
  }

  async function addRow(isAbove: boolean) {
    const index = row ? cursor.row + (isAbove ? 0 : 1) : 0;
    if (!(await edit({ type: "addRow", after: table.rowAt(index - 1)?.id ?? null }))) return;
    flushSync(() => moveTo({ row: index, column: 0 }));
    correct();
  }

  /** Confirms only what is on the screen, so a cell with words that are not saved comes first. */
  async function confirm() {
    if (draft) return save();
    const unsaved = Object.keys(drafts).filter((key) => drafts[key]);
    if (unsaved.length > 0 && !toldOfUnsaved.current) {
      toldOfUnsaved.current = true;
      return toast(
        `${plural(unsaved.length, "cell has", "cells have")} words that are not saved. Confirm again to go on without them.`,
        { tone: "neutral" },
      );
    }
    const hasLeftQueue = wasQueued && field.doubt === null;
    await queue.decide({ type: "accept" });
    setDrafts((latestDrafts.current = {}));
    if (hasLeftQueue) queue.skip();
  }

  function cancel() {
    setDraft(undefined);
    dropFocus();
  }

  const ids = document.fields.map(({ id }) => id);
  const stepField = (by: number) => queue.goTo(ids[ids.indexOf(field.id) + by] ?? field.id);
  const once = { oncePerPress: true, enabled: row !== undefined };
  const onRow = (type: "removeRow" | "mergeRows") => row && edit({ type, row: row.id });
  const listed: Action[] = [
    { title: "Add a row below", keys: "i", oncePerPress: true, run: () => addRow(false) },
    { title: "Add a row above", keys: "shift+i", oncePerPress: true, run: () => addRow(true) },
    { title: "Remove the row", keys: "shift+r", ...once, run: () => onRow("removeRow") },
    { title: "Merge with the row below", keys: "m", ...once, run: () => onRow("mergeRows") },
    {
      title: "Point the column at another heading…",
      keys: "h",
      enabled: !!page?.headings.length,
      run: () => setRepointing(true),
    },
    { title: "Empty the cell", keys: ["x", "delete"], ...once, run: () => decideCell({ type: "reject" }) },
    {
      title: "Mark the table absent",
      keys: "shift+x",
      oncePerPress: true,
      run: () => queue.decide({ type: "reject" }),
    },
    { title: "Undo the table's last review", run: () => queue.undo(field.id) },
  ];
  const moves = {
    up: [-1, 0],
    down: [1, 0],
    left: [0, -1],
    right: [0, 1],
    "shift+up": [-ROWS_A_PAGE, 0],
    "shift+down": [ROWS_A_PAGE, 0],
    home: [-Infinity, 0],
    end: [Infinity, 0],
  } as const;
  useActions("Table", [
    { title: "Accept the cell or row", keys: "a", oncePerPress: true, run: accept },
    { title: "Correct the cell", keys: ["c", "e", "enter"], run: () => (draft ? save() : correct()) },
    { title: "Next doubt", keys: "n", run: () => moveTo(page && nextDoubt(page, cursor)) },
    ...listed,
    { title: "Confirm the table", keys: "mod+enter", oncePerPress: true, run: confirm },
    { title: "Skip", keys: ["s", "j"], run: queue.skip },
    { title: "Previous in the queue", keys: "k", run: queue.back },
    { title: "Next field of the document", keys: "alt+down", run: () => stepField(1) },
    { title: "Previous field of the document", keys: "alt+up", run: () => stepField(-1) },
    { title: "Cancel", keys: "escape", whileTyping: true, hidden: true, run: cancel },
    ...Object.entries(moves).map(([keys, [rows, columns]]) => ({
      title: `Move ${keys}`,
      keys,
      hidden: true,
      run: () => move(rows, columns),
    })),
    ...CANDIDATE_KEYS.map((digit) => ({
      title: `Pick candidate ${digit}`,
      keys: String(digit),
      hidden: true,
      oncePerPress: true,
      run: () => cell?.judged.candidates[digit - 1] && decideCell({ type: "pick", index: digit - 1 }),
    })),
  ]);

  return {
    table,
    cursor,
    row,
    column,
    cell,
    input,
    moveTo,
    pointedAt,
    setPointedAt,
    isRepointing,
    setRepointing,
    draft,
    setDraft,
    unsavedAt: (row: string, column: number) => drafts[`${row} ${column}`]?.text,
    /** What the draft would do. */
    preview: { ...previewed, problem: asked && preview.error?.message },
    /** The edits that a menu offers. */
    listed,
    edit,
    decideCell,
    save,
    correct,
    accept,
    addRow,
    confirm,
  };
}
