// A run's two tables: what it read, and what it returned. The workbench sorts, filters and pages both.
import { Check, CircleAlert, CircleHelp, Pencil } from "lucide-react";
import { useState } from "react";
import { useQuery, type ResultRow, type ReviewField } from "@/api";
import { navigate } from "@/app/routes";
import { EmptyState, Loaded, Progress } from "@/components";
import { formatPercent } from "@/lib/format";
import { newsOf } from "../inspector/status";
import { describeValue, DOUBTS, isReviewed, shortTitle, shownValue, STATES } from "../review/values";
import { Grid, type Cell, type Order } from "./Grid";
import { useRemembered } from "@/lib/useRemembered";

const PAGE = 100;

export interface Narrowing {
  text: string;
  needsAttention: boolean;
  byConfidence: boolean;
}

/** A window of rows that covers the view, and the order that they are in. */
function usePaging(table: string, { text, needsAttention, byConfidence }: Narrowing) {
  const [offset, setOffset] = useState(0);
  const [sorted, setSorted] = useRemembered<(Order & { name: string | null }) | undefined>(`${table} order`, undefined);
  const sort = sorted
    ? { column: sorted.name, descending: sorted.descending, byConfidence: byConfidence && sorted.name !== null }
    : byConfidence
      ? { column: null, descending: false, byConfidence }
      : undefined;
  return {
    params: { view: { text, needsAttention, sort }, offset, limit: PAGE * 2 },
    grid: (names: (string | null)[]) => ({
      table,
      order: sorted,
      onOrder: (order?: Order) => setSorted(order && { ...order, name: names[order.column] ?? null }),
      onScroll: (first: number) => setOffset(Math.floor(first / PAGE) * PAGE),
    }),
  };
}

function fieldCell(field: ReviewField | undefined): Cell {
  if (!field) return { content: null };
  const { state, doubt, judged, ask } = field;
  const isDoubtful = doubt !== null || state === "unreadable";
  const Icon = isDoubtful ? CircleHelp : state === "corrected" ? Pencil : state === "confirmed" && Check;
  const status = doubt ? DOUBTS[doubt].label : STATES[state];
  const text = describeValue(shownValue(field), ask);
  const confidence = isReviewed(field) || text === "" ? null : judged.confidence;
  return {
    tone: isDoubtful ? "warning" : undefined,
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

function titleCell({ title, error }: ResultRow): Cell {
  return {
    tone: error === null ? undefined : "danger",
    title: error ?? title,
    content: (
      <>
        <span className="grow truncate">{shortTitle(title)}</span>
        {error !== null && <CircleAlert role="img" aria-label={error} />}
      </>
    ),
  };
}

interface TableProps {
  run: string;
  narrowing: Narrowing;
}

export function ReadingsTable({
  run,
  session,
  narrowing,
  isRunning,
}: TableProps & { session: string; isRunning: boolean }) {
  const paging = usePaging(`${run} readings`, narrowing);
  const query = useQuery(
    "readings_page",
    { run, ...paging.params },
    { on: ["reviews", newsOf(run)], keepPrevious: true },
  );
  return (
    <Loaded query={query}>
      {({ columns: names, rows, offset, total }) => {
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

        /** A row with no field is a call that failed. */
        function open(index: number, column: number) {
          const row = rows[index - offset];
          const field = row && (fieldOf(row, names[column - 1]) ?? row.fields[0]);
          if (field) navigate({ screen: "review", run, field: field.id });
          else if (row) navigate({ screen: "chat", session, run, call: row.call });
        }

        const isNarrowed = narrowing.text !== "" || narrowing.needsAttention;
        if (total === 0 && offset === 0) {
          return (
            <EmptyState title={isNarrowed ? "No row matches" : isRunning ? "Reading…" : "This run read nothing"} />
          );
        }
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
      }}
    </Loaded>
  );
}

export function ReturnedTable({ run, narrowing }: TableProps) {
  const paging = usePaging(`${run} returned`, narrowing);
  const query = useQuery("returned_page", { run, ...paging.params }, { keepPrevious: true, immutable: true });
  const cell = (text: string): Cell => ({ content: <span className="truncate">{text}</span>, title: text });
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
