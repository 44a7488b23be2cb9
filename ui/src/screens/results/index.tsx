import { FolderInput, FolderSync, Plus } from "lucide-react";
import { useQuery, type CollectionSummary, type Event, type ResultRun } from "@/api";
import { useActions } from "@/app/actions";
import { currentRoute, navigate, type RouteOf } from "@/app/routes";
import { Button, EmptyState, Loaded, Panes, Screen, VirtualList } from "@/components";
import { formatCount, formatMoment, plural } from "@/lib/format";
import { RUN_LOOKS, startsOrEndsRun } from "../inspector/status";
import { CollectionResults } from "./CollectionResults";
import { isPartlyRead } from "./partlyRead";
import { ReadFiles } from "./ReadFiles";
import "./results.css";
import { RunResults } from "./RunResults";

const RUNS_LISTED = 500;

const isProgress = (event: Event) => event.type === "runProgress";

export default function ResultsScreen({ paths, ...chosen }: RouteOf<"results">) {
  const runs = useQuery("result_runs", { limit: RUNS_LISTED }, { on: ["sessions", startsOrEndsRun] });
  const collections = useQuery("collections", {}, { on: ["reviews", startsOrEndsRun, isProgress] });
  const setPaths = (paths?: string[]) =>
    navigate({ ...(currentRoute() as RouteOf<"results">), paths }, { replace: true });
  const readFiles = () => setPaths([]);
  useActions("Files", [{ title: "Read files…", keys: "n", run: readFiles }]);

  return (
    <Screen
      title="Results"
      actions={
        <Button icon={Plus} keys="n" onClick={readFiles}>
          Read files
        </Button>
      }
    >
      <Loaded query={collections}>
        {(collections) => (
          <Loaded query={runs}>
            {(runs) => <Tables collections={collections} runs={runs} chosen={chosen} onReadFiles={readFiles} />}
          </Loaded>
        )}
      </Loaded>
      {paths && (
        <ReadFiles
          paths={paths}
          collections={collections.data ?? []}
          onPaths={setPaths}
          onClose={() => setPaths(undefined)}
        />
      )}
    </Screen>
  );
}

interface Listed {
  collections: CollectionSummary[];
  runs: ResultRun[];
}

function Tables({
  collections,
  runs,
  chosen,
  onReadFiles,
}: Listed & { chosen: RouteOf<"results">; onReadFiles: () => void }) {
  // A run that updated a collection stands for that collection.
  const isListed = runs.some(({ id }) => id === chosen.run);
  const unlisted = useQuery("run_preview", chosen.run && !isListed ? { run: chosen.run } : undefined).data;
  const collection = chosen.run
    ? collections.find(({ session }) => session === unlisted?.session)
    : (collections.find(({ name }) => name === chosen.collection) ?? collections[0]);
  const run = collection ? undefined : (chosen.run ?? runs[0]?.id);
  const table = collection ? (
    <CollectionResults key={collection.session} collection={collection} />
  ) : (
    run && <RunResults key={run} run={run} title={runs.find(({ id }) => id === run)?.title} />
  );
  if (!table) {
    return (
      <EmptyState
        icon={FolderInput}
        title="Drop a folder or files here"
        actions={
          <Button variant="primary" onClick={onReadFiles}>
            Choose files
          </Button>
        }
      >
        Name the fields that you want, or ask a question, and get a table. A folder’s table grows as files arrive. What
        a script reads or returns shows here too.
      </EmptyState>
    );
  }
  const selected = [...collections, ...runs].findIndex((one) => one === collection || ("id" in one && one.id === run));
  const list = <TableList collections={collections} runs={runs} selected={selected} />;
  return (
    <Panes
      id="results"
      panes={[
        { id: "runs", content: list, size: "20%", minSize: 140 },
        { id: "table", content: table, minSize: 460 },
      ]}
    />
  );
}

function TableList({ collections, runs, selected }: Listed & { selected: number }) {
  const runAt = (index: number) => runs[index - collections.length];
  return (
    <VirtualList
      label="Collections and runs"
      count={collections.length + runs.length}
      rowHeight={48}
      selected={selected}
      onSelect={(index) => navigate({ screen: "results", collection: collections[index]?.name, run: runAt(index)?.id })}
    >
      {(index) => {
        const [collection, run] = [collections[index], runAt(index)];
        return collection ? <CollectionEntry {...collection} /> : run && <RunEntry {...run} />;
      }}
    </VirtualList>
  );
}

function Entry({ title, details }: { title: string; details: (string | false | null)[] }) {
  return (
    <div className="grow">
      <p className="truncate">{title}</p>
      <p className="truncate small muted">{details.filter(Boolean).join(" · ")}</p>
    </div>
  );
}

function CollectionEntry({ name, rows, open, running, problem }: CollectionSummary) {
  const state = running ? "Reading" : problem && "Fell short";
  return (
    <>
      <Entry title={name} details={[state, plural(rows, "row"), open > 0 && `${formatCount(open)} open`]} />
      <FolderSync className="faint" role="img" aria-label="Collection" />
    </>
  );
}

function RunEntry(run: ResultRun) {
  const state = run.status !== "ok" && (isPartlyRead(run) ? "Partly read" : RUN_LOOKS[run.status].word);
  return <Entry title={run.title} details={[formatMoment(run.startedAt), run.isReplay && "replay", state]} />;
}
