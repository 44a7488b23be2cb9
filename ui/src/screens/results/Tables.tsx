// The tables of what a run or a collection read, and of what a run returned. The workbench sorts, filters and pages.
import { Check, CircleAlert, CircleHelp, FileX, Pencil } from "lucide-react";
import { useState, type ReactNode } from "react";
import {
  useQuery,
  type CollectionSummary,
  type ReadingsPage,
  type ResultRow,
  type ReviewField,
  type ShownCell,
} from "@/api";
import { navigate } from "@/app/routes";
import { Button, EmptyState, Loaded, Progress } from "@/components";
import { formatPercent } from "@/lib/format";
import { newsOf } from "../inspector/status";
import { DOUBTS, isReviewed, shortTitle, STATES } from "../review/values";
import { newsIn } from "./collections";
import { Grid, mostRowsDrawn, type Cell, type Order } from "./Grid";
import { useRemembered } from "@/lib/useRemembered";

const FIGURES = ["number", "integer", "money", "duration"];

export interface Narrowing {
  text: string;
  needsAttention: boolean;
  byConfidence: boolean;
}

/** A window of rows that covers the view, and the order that they are in. */
function usePaging(table: string, { text, needsAttention, byConfidence }: Narrowing) {
  const [offset, setOffset] = useState(0);
  const page = mostRowsDrawn();
  const [sorted, setSorted] = useRemembered<(Order & { name: string | null }) | undefined>(`${table} order`, undefined);
  const sort = sorted
    ? { column: sorted.name, descending: sorted.descending, byConfidence: byConfidence && sorted.name !== null }
    : byConfidence
      ? { column: null, descending: false, byConfidence }
      : undefined;
  return {
    params: { view: { text, needsAttention, sort }, offset, limit: page * 2 },
    grid: (names: (string | null)[]) => ({
      table,
      order: sorted,
      onOrder: (order?: Order) => setSorted(order && { ...order, name: names[order.column] ?? null }),
      onScroll: (first: number) => setOffset(Math.floor(first / page) * page),
    }),
  };
}

function fieldCell(field: ReviewField | undefined): Cell {
  if (!field) return { content: null };
  const { state, doubt, judged, ask, text } = field;
  const isDoubtful = doubt !== null || state === "unreadable";
  const Icon = isDoubtful ? CircleHelp : state === "corrected" ? Pencil : state === "confirmed" && Check;
  const status = doubt ? DOUBTS[doubt].label : STATES[state];
  const confidence = isReviewed(field) || text === "" ? null : judged.confidence;
  return {
    tone: isDoubtful ? "warning" : undefined,
    isFigure: text !== "" && "field" in ask && FIGURES.includes(ask.field.type),
    title: [text, status, confidence !== null && formatPercent(confidence)].filter(Boolean).join(" · "),
    content: (
      <>
        <span className={text ? "grow truncate" : "grow truncate muted"}>{text || (isDoubtful ? status : "–")}</span>
        {Icon && <Icon role="img" aria-label={status} />}
        {confidence !== null && <Progress value={confidence} label="Confidence" tone={doubt ? "warning" : undefined} />}
      </>
    ),
  };
}

function titleCell({ title, error, removed }: ResultRow): Cell {
  // There a title is a path within the folder, and two subfolders may hold the same name.
  const isInCollection = removed !== null;
  return {
    tone: error === null ? undefined : "danger",
    title: error ?? (removed ? `${title} is no longer in the folder` : title),
    content: (
      <>
        <span className={removed ? "grow truncate removed" : "grow truncate"}>
          {isInCollection ? title : shortTitle(title)}
        </span>
        {removed && <FileX role="img" aria-label="Removed from the folder" />}
        {error !== null && <CircleAlert role="img" aria-label={error} />}
      </>
    ),
  };
}

interface TableProps {
  run: string;
  narrowing: Narrowing;
}

interface ReadingsGridProps {
  page: ReadingsPage;
  paging: ReturnType<typeof usePaging>;
  /** Shown where there is no row at all. */
  empty: ReactNode;
  /** A row with no field is a call that failed. */
  onOpen: (row: ResultRow, field?: ReviewField) => unknown;
}

function ReadingsGrid({ page: { columns: names, rows, offset, total }, paging, empty, onOpen }: ReadingsGridProps) {
  const fieldOf = (row: ResultRow, name?: string) => row.fields.find((field) => field.name === name);

  function cells(index: number): Cell[] | undefined {
    const row = rows[index - offset];
    if (!row) return undefined;
    const failure = { content: <span className="truncate muted">{row.error}</span>, title: row.error ?? "" };
    return [
      titleCell(row),
      ...(row.fields.length === 0 ? [failure] : names.map((name) => fieldCell(fieldOf(row, name)))),
    ];
  }

  function open(index: number, column: number) {
    const row = rows[index - offset];
    if (row) onOpen(row, fieldOf(row, names[column - 1]) ?? row.fields[0]);
  }

  const { text, needsAttention } = paging.params.view;
  if (total === 0 && offset === 0) return text !== "" || needsAttention ? <EmptyState title="No row matches" /> : empty;
  return (
    <Grid
      label="Readings"
      columns={["Source", ...(names.length > 0 ? names : ["Problem"])]}
      count={total}
      row={cells}
      onOpen={open}
      {...paging.grid([null, ...names])}
    />
  );
}

export function RunTable({ run, session, narrowing, isRunning }: TableProps & { session: string; isRunning: boolean }) {
  const paging = usePaging(`${run} readings`, narrowing);
  const on = ["reviews" as const, newsOf(run)];
  const query = useQuery("readings_page", { run, ...paging.params }, { on, keepPrevious: true });
  const empty = <EmptyState title={isRunning ? "Reading…" : "This run read nothing"} />;
  const open = ({ call }: ResultRow, field?: ReviewField) =>
    navigate(field ? { screen: "review", run, field: field.id } : { screen: "chat", session, run, call });
  return <Loaded query={query}>{(page) => <ReadingsGrid {...{ page, paging, empty }} onOpen={open} />}</Loaded>;
}

interface CollectionTableProps {
  collection: CollectionSummary;
  narrowing: Narrowing;
  onEdit: () => void;
}

export function CollectionTable({ collection, narrowing, onEdit }: CollectionTableProps) {
  const { name, session, definition, running } = collection;
  const paging = usePaging(`${session} rows`, narrowing);
  const on = ["reviews" as const, newsIn(session)];
  const query = useQuery("collection_page", { name, ...paging.params }, { on, keepPrevious: true });
  const empty = running ? (
    <EmptyState title="Reading…" />
  ) : (
    <EmptyState title="No rows yet" actions={!definition.folder && <Button onClick={onEdit}>Choose a folder…</Button>}>
      {definition.folder ? "Each file that arrives in the folder becomes a row." : "A folder or a script can add them."}
    </EmptyState>
  );
  const open = (_: ResultRow, field?: ReviewField) =>
    field && navigate({ screen: "review", collection: name, field: field.id });
  return <Loaded query={query}>{(page) => <ReadingsGrid {...{ page, paging, empty }} onOpen={open} />}</Loaded>;
}

export function ReturnedTable({ run, narrowing }: TableProps) {
  const paging = usePaging(`${run} returned`, narrowing);
  const query = useQuery("returned_page", { run, ...paging.params }, { keepPrevious: true, immutable: true });
  const cell = ({ text, isFigure }: ShownCell): Cell => ({
    content: <span className="grow truncate">{text}</span>,
    title: text,
    isFigure,
  });
  return (
    <Loaded query={query}>
      {({ columns, rows, offset, total }) =>
        total === 0 ? (
          <EmptyState title="No row matches" />
        ) : (
          <Grid
            label="Returned rows"
            columns={columns}
            count={total}
            row={(index) => rows[index - offset]?.map(cell)}
            {...paging.grid(columns)}
          />
        )
      }
    </Loaded>
  );
}
