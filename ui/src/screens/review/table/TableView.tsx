// A table under review: its grid beside the source.
import { CheckCheck } from "lucide-react";
import { useMemo } from "react";
import type { ReviewField, TablePage } from "@/api";
import { Badge, Button, Loaded, Menu, Notice, Panes, Select } from "@/components";
import { formatCount, plural } from "@/lib/format";
import { spansOf, withSelection } from "../CorrectionEditor";
import { SourcePane } from "../SourcePane";
import { Trail } from "../Trail";
import { DOUBTS, isReviewed, shortTitle, STATES } from "../values";
import { CellBar } from "./CellBar";
import { Checks } from "./Checks";
import { HeadingDialog } from "./HeadingDialog";
import "./table.css";
import { TableGrid } from "./TableGrid";
import { useTableDesk, type TableProps } from "./useTableDesk";

function Standing({ field, page }: { field: ReviewField; page: TablePage }) {
  if (field.doubt === "spot_check") return <Badge tone="warning">{DOUBTS.spot_check.label}</Badge>;
  if (field.value === null && page.total > 0) return <Badge tone="warning">Withheld</Badge>;
  return (
    <Badge tone={field.doubt ? "warning" : isReviewed(field) ? "success" : "neutral"}>{STATES[field.state]}</Badge>
  );
}

export function TableView({ document, field, queue }: TableProps) {
  const desk = useTableDesk({ document, field, queue });
  const { table, cursor, row, column, cell, input, moveTo, pointedAt, draft, setDraft, preview } = desk;
  const page = table.query.data;

  // The source shows the cell as it would a field, among the other cells of its row.
  const shown = useMemo(() => {
    const cells = (row?.cells ?? []).map(({ judged, doubt, state }, index): ReviewField => {
      const { name = "", spec = { type: "text" as const } } = page?.columns[index] ?? {};
      return {
        ...field,
        id: `${row?.id} ${index}`,
        name,
        ask: { field: spec },
        judged,
        doubt,
        state,
        spans: judged.spans,
      };
    });
    const own = cells[cursor.column];
    const place = row && row.span[1] > 0 ? [row.span] : field.spans;
    const current = pointedAt?.span
      ? { ...field, id: pointedAt.text, spans: [pointedAt.span] }
      : own && own.spans.length > 0
        ? own
        : { ...(own ?? field), spans: place };
    return {
      field: current,
      document: { ...document, fields: [current, ...cells.filter(({ id }) => id !== current.id)] },
    };
  }, [document, field, page, row, cursor.column, pointedAt]);

  const grid = (
    <section className="fill review-pane" aria-label="Table">
      <div className="toolbar">
        <Select
          className="table-field"
          aria-label="Field"
          value={field.id}
          options={document.fields.map(({ id, name, doubt }) => ({ value: id, label: doubt ? `${name} ?` : name }))}
          onValue={queue.goTo}
        />
        <h2
          className="grow truncate document-title"
          title={`${document.title}\n${document.runTitle} · ${document.reader}`}
        >
          {shortTitle(document.title)}
        </h2>
        <Button size="small" variant="primary" icon={CheckCheck} keys="mod+enter" onClick={desk.confirm}>
          Confirm table
        </Button>
        <Menu label="Edit the table" items={desk.listed} />
      </div>
      <Loaded query={table.query}>
        {(page) => (
          <>
            <div className="row table-standing small muted">
              <Standing field={field} page={page} />
              <span className="grow truncate">
                {plural(page.total, "row")}
                {page.doubtCount > 0 && ` · ${formatCount(page.doubtCount)} to decide`}
              </span>
              {(cell?.doubt || row?.problems[0]) && (
                <Button size="small" keys="a" onClick={desk.accept}>
                  {cell?.doubt ? "Accept cell" : "Keep row"}
                </Button>
              )}
              <Button size="small" keys="s" onClick={queue.skip}>
                {page.counts ? "Next" : "Skip"}
              </Button>
            </div>
            {field.doubt &&
              field.doubt !== "spot_check" &&
              page.doubtCount === 0 &&
              page.checks.every(({ holds }) => holds) && (
                <div className="padded">
                  <Notice tone="warning">{DOUBTS[field.doubt].explanation} Confirm the table once it is right.</Notice>
                </div>
              )}
            <Checks
              checks={preview.checks ?? page.checks}
              onCheck={(check) =>
                check.row === null ? desk.setPointedAt(check) : moveTo({ ...cursor, row: check.row })
              }
            />
            {page.total === 0 ? (
              <div className="grow padded stack">
                <p className="muted">There are no rows.</p>
                <div className="row">
                  <Button size="small" keys="i" onClick={() => desk.addRow(false)}>
                    Add a row
                  </Button>
                  <Button size="small" keys="shift+x" onClick={() => queue.decide({ type: "reject" })}>
                    Absent
                  </Button>
                </div>
              </div>
            ) : (
              <TableGrid
                name={field.name}
                {...{ page, cursor }}
                rowAt={table.rowAt}
                unsavedAt={desk.unsavedAt}
                onCursor={moveTo}
                onEdit={desk.correct}
                onHeading={(column) => (moveTo({ ...cursor, column }), desk.setRepointing(true))}
                onRange={table.onRange}
              />
            )}
            {cell && column && (
              <CellBar
                ref={input}
                label={`${formatCount(cursor.row + 1)} · ${column.name}`}
                {...{ cell, column, draft }}
                preview={preview}
                onDraft={(changed) => setDraft(changed.text === cell.text && !cell.doubt ? undefined : changed)}
                onSave={desk.save}
                onPick={(index) => desk.decideCell({ type: "pick", index })}
              />
            )}
            {desk.isRepointing && column && (
              <HeadingDialog
                {...{ page, column }}
                onHeading={(heading) => desk.edit({ type: "repoint", column: cursor.column, heading })}
                onClose={() => desk.setRepointing(false)}
              />
            )}
          </>
        )}
      </Loaded>
      <Trail document={document} field={field.id} />
    </section>
  );
  const canSelect = cell !== undefined && document.error === null;
  const source = (
    <SourcePane
      {...shown}
      selected={spansOf(draft)}
      onSelect={canSelect ? (selection) => setDraft(withSelection(undefined, field, selection)) : undefined}
    />
  );
  return (
    <Panes
      id="review-table"
      panes={[
        { id: "grid", content: grid, size: "55%", minSize: 300 },
        { id: "source", content: source },
      ]}
    />
  );
}
