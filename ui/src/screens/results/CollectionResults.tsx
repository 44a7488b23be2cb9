import { ListChecks, Pencil, RefreshCw, Square, Trash2 } from "lucide-react";
import { useState } from "react";
import { call, type CollectionSummary } from "@/api";
import { useActions } from "@/app/actions";
import { navigate } from "@/app/routes";
import { Button, Dialog, Menu, Notice, Progress, toast } from "@/components";
import { formatCount, plural } from "@/lib/format";
import { useRemembered } from "@/lib/useRemembered";
import { Downloads } from "../chat/Downloads";
import { describeRows } from "./collections";
import { EditCollection } from "./EditCollection";
import { ExportMenu } from "./ExportMenu";
import { QueueAnswers } from "./QueueAnswers";
import { ALL_ROWS, TableFilters } from "./TableFilters";
import { CollectionTable } from "./Tables";

export function CollectionResults({ collection }: { collection: CollectionSummary }) {
  const { name, session, definition, open, running, problem } = collection;
  const [narrowing, setNarrowing] = useRemembered(`${session} narrowing`, ALL_ROWS);
  const [dialog, setDialog] = useState<"edit" | "answers" | "remove">();
  const close = () => setDialog(undefined);
  const review = () => navigate({ screen: "review", collection: name });
  const stop = () => running && call("stop_run", { run: running.id });

  async function update(again: boolean) {
    const { added, changed, renamed, removed, reread, error } = await call("update_collection", { name, again });
    const counts = Object.entries({ added, changed, renamed, removed, "read again": reread });
    const news = counts.filter(([, count]) => count > 0).map(([what, count]) => `${formatCount(count)} ${what}`);
    if (!error) toast(news.length > 0 ? `${name}: ${news.join(", ")}.` : `${name} is up to date.`);
  }

  async function remove() {
    await call("remove_collection", { name });
    navigate({ screen: "results" }, { replace: true });
  }

  const menu = [
    { title: "Edit the fields…", icon: Pencil, keys: "e", run: () => setDialog("edit") },
    { title: "Read every file anew", icon: RefreshCw, enabled: !running, run: () => update(true) },
    { title: "Remove the collection…", icon: Trash2, danger: true, run: () => setDialog("remove") },
  ];
  useActions("Collection", [
    { title: "Read new and changed files", keys: "u", enabled: !running, run: () => update(false) },
    { title: "Review this collection's open fields", keys: "r", run: review },
    { title: "Stop reading", keys: "mod+period", enabled: Boolean(running), run: stop },
    ...menu,
  ]);

  return (
    <div className="fill">
      <div className="results-head">
        <div className="row">
          <h2 className="grow truncate">{name}</h2>
          {running ? (
            <Button key="stop" icon={Square} onClick={stop}>
              Stop
            </Button>
          ) : (
            <Button key="read" icon={RefreshCw} onClick={() => update(false)}>
              Read again
            </Button>
          )}
          {"questions" in definition.task && <Button onClick={() => setDialog("answers")}>Review answers…</Button>}
          <ExportMenu
            name={name}
            hasFields
            save={(format, path) => call("save_collection_export", { name, format, path })}
          />
          {open > 0 && (
            <Button variant="primary" icon={ListChecks} onClick={review}>
              Review {plural(open, "field")}
            </Button>
          )}
          <Menu label="More for this collection" items={menu} />
        </div>
        <p className="small muted truncate">
          {describeRows(collection)} · {definition.folder ? `Watching ${definition.folder}` : "Scripts add its rows"}
        </p>
        {running && <Progress label="Progress" value={running.tally.finished / (running.tally.expected ?? 1)} />}
        {running && <Downloads />}
        {problem && !running && <Notice tone="warning">The last update fell short. {problem}</Notice>}
      </div>
      <TableFilters narrowing={narrowing} onNarrowing={setNarrowing} hasFields />
      <CollectionTable collection={collection} narrowing={narrowing} onEdit={() => setDialog("edit")} />
      {dialog === "edit" && <EditCollection collection={collection} onClose={close} />}
      {dialog === "answers" && <QueueAnswers within={{ collection: name }} onClose={close} />}
      {dialog === "remove" && (
        <Dialog
          title={`Remove “${name}”?`}
          description="Its rows are erased, with the sources and reviews that nothing else uses. Your files are left alone. This cannot be undone."
          submit={{ label: "Remove", danger: true, run: remove }}
          onClose={close}
        />
      )}
    </div>
  );
}
