// The place in the queue, and the decisions that move it on. It moves only once a review is on the disk.
import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import {
  call,
  prefetch,
  remember,
  useQuery,
  type QueueFilter,
  type ReviewAction,
  type ReviewDocument,
  type ReviewField,
} from "@/api";
import { toast } from "@/components";
import { plural } from "@/lib/format";
import { excerptAround } from "./excerpts";
import { ON_QUEUE } from "./OpenCount";
import { prefetchPage } from "./pages";

const PAGE = 100;
/** What a decision settles is looked for until this many more have been made. */
const RECENT_DECISIONS = 5;

/** A field on the screen. For one that is not in the queue, `place` is where the queue goes on from. */
export interface Cursor {
  id: string;
  reading: string;
  place: string;
  /** Why it was in the queue when it came on the screen. */
  reason?: unknown;
}

/** What Undo takes back. It outlasts the screen, so a look at a call does not lose it. */
let history: { fields: string[]; cursor?: Cursor }[] = [];

export const ON_REVIEWS = { on: ["reviews" as const, "sessions" as const] };

/** A lesson can change a guess at any moment, and nobody must accept one that they have not seen. */
const checkShown = (shown: ReviewField[]) =>
  shown.length > 0 && call("check_shown", { shown: shown.map(({ id, judged }) => [id, judged.guess]) });

export function useQueue(filter: QueueFilter, start?: Cursor) {
  const [limit, setLimit] = useState(PAGE);
  const [pinned, setPinned] = useState(start);
  const [decided, setDecided] = useState<ReadonlySet<string>>(new Set());
  const [lastRun, setLastRun] = useState<string>();
  const [decisions, setDecisions] = useState<string[][]>([]);
  const saving = useRef(false);
  const query = useQuery("review_queue", { filter, limit }, { ...ON_QUEUE, keepPrevious: true });

  const entries = useMemo(() => query.data?.filter(({ id }) => !decided.has(id)) ?? [], [query.data, decided]);
  const cursor: Cursor | undefined = pinned ?? entries[0];
  // Once it is sure, so that a run in progress never slips another field under a key.
  if (!pinned && cursor && query.isFetchedAfterMount) setPinned(cursor);
  const index = entries.findIndex(({ id }) => id === cursor?.id);
  const after = (left: string[] = []) =>
    entries.find(({ id, place }) => place >= (cursor?.place ?? "") && id !== cursor?.id && !left.includes(id));

  const next = after();
  useEffect(() => {
    if (!next) return;
    prefetch("review_document", { reading: next.reading }, ON_REVIEWS, ({ pages }) =>
      prefetchPage(next.source, pages, next.span?.[0]),
    );
    prefetch("source_excerpt", excerptAround(next.source, next.span?.[0]), { immutable: true });
  }, [next]);

  const isPartial = query.data?.length === limit;
  const loadMore = useCallback(
    (_: number, shown: number) => isPartial && shown > entries.length - PAGE / 4 && setLimit(limit * 2),
    [isPartial, entries, limit],
  );
  const list = useMemo(() => ({ entries, index, onSelect: setPinned, onRange: loadMore }), [entries, index, loadMore]);

  /** A key that comes while a review is being saved was meant for a field that nobody has seen yet. */
  async function exclusively(work: () => Promise<void>) {
    if (saving.current) return;
    saving.current = true;
    await work().finally(() => (saving.current = false));
  }

  function record(fields: string[]) {
    if (fields.length > 0) history.push({ fields, cursor });
    setDecided((earlier) => new Set([...earlier, ...fields]));
  }

  /** An edit within a table, which Undo takes back like any review. The table may well be open still. */
  function recordEdit(run: string) {
    if (cursor) history.push({ fields: [cursor.id], cursor });
    setLastRun(run);
  }

  const follow = (fields: string[]) => setDecisions((earlier) => [fields, ...earlier].slice(0, RECENT_DECISIONS));

  function goTo(id: string) {
    if (!cursor) return;
    setPinned(entries.find((entry) => entry.id === id) ?? { ...cursor, id, reason: undefined });
  }

  /** A field from outside the queue stays in view, unless its document has more to decide. */
  function moveOn({ id: reading, fields }: ReviewDocument) {
    const blank = fields.find(({ state }) => state === "unreadable");
    if (blank) return goTo(blank.id);
    // One that came from the queue may have been settled while it was on the screen.
    if (index >= 0 || (cursor !== start && cursor?.reason)) return setPinned(next);
    // Its document may lie past the entries that are loaded.
    const open = filter.field || filter.doubt ? undefined : fields.find(({ doubt }) => doubt !== null);
    const id = (entries.find((entry) => entry.reading === reading) ?? open)?.id;
    if (id) goTo(id);
  }

  const decide = (action: ReviewAction, shown: ReviewField[] = []) =>
    exclusively(async () => {
      if (!cursor) return;
      await checkShown(shown);
      const document = await call("review_field", { field: cursor.id, action });
      remember("review_document", { reading: document.id }, document);
      record([cursor.id]);
      follow([cursor.id]);
      setLastRun(document.run);
      moveOn(document);
    });

  const acceptAll = (fields: string[], run?: string, shown: ReviewField[] = []) =>
    exclusively(async () => {
      await checkShown(shown);
      const accepted = await call("accept_fields", { fields, manner: run ? "document" : "bulk" });
      record(accepted);
      if (run) follow(accepted);
      setLastRun(run);
      // A field with no guess is still open, and comes next.
      const unsettled = entries.find(({ id, reading }) => reading === cursor?.reading && !accepted.includes(id));
      setPinned(unsettled ?? after(accepted));
      if (!run) toast(`Accepted ${plural(accepted.length, "guess", "guesses")}.`);
    });

  /** Takes back the last decision, or the last review of the field named, and goes to it. */
  const undo = (field?: string) =>
    exclusively(async () => {
      const step = field ? { fields: [field], cursor } : history.pop();
      if (!step) return toast("There is nothing to undo.", { tone: "neutral" });
      const own = field ? history.findLast(({ fields }) => fields.includes(field)) : undefined;
      if (own) own.fields = own.fields.filter((id) => id !== field);
      history = history.filter(({ fields }) => fields.length > 0);

      await call("undo_reviews", { fields: step.fields });
      const reading = step.cursor?.reading;
      if (reading) remember("review_document", { reading }, await call("review_document", { reading }));
      await query.refetch();
      setDecided((earlier) => new Set([...earlier].filter((id) => !step.fields.includes(id))));
      setPinned(step.cursor);
    });

  return {
    query,
    list,
    cursor,
    /** More is open than was loaded, so an empty list is not the end. */
    isPartial,
    /** The run of the last field that was decided. */
    lastRun,
    /** The fields of the latest decisions that teach, the newest first. */
    decisions,
    restart: () => query.refetch().then(() => setPinned(undefined)),
    goTo,
    skip: () => setPinned(next),
    back: () => setPinned(entries.findLast(({ place }) => place < (cursor?.place ?? "")) ?? pinned),
    decide,
    recordEdit,
    acceptAll,
    undo,
  };
}

export type Queue = ReturnType<typeof useQueue>;
