import { FolderInput, Plus } from "lucide-react";
import { useQuery, type ResultRun } from "@/api";
import { useActions } from "@/app/actions";
import { currentRoute, navigate, type RouteOf } from "@/app/routes";
import { Button, EmptyState, Loaded, Panes, Screen, VirtualList } from "@/components";
import { formatAge } from "@/lib/format";
import { RUN_LOOKS, startsOrEndsRun } from "../inspector/status";
import { NewBatch } from "./NewBatch";
import { isPartlyRead } from "./partlyRead";
import "./results.css";
import { RunResults } from "./RunResults";

const RUNS_LISTED = 500;

export default function ResultsScreen({ run, paths }: RouteOf<"results">) {
  const runs = useQuery("result_runs", { limit: RUNS_LISTED }, { on: ["sessions", startsOrEndsRun] });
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
      <Loaded query={runs}>
        {(listed) => {
          const shown = run ?? listed[0]?.id;
          const title = listed.find(({ id }) => id === shown)?.title;
          return shown ? (
            <Panes
              id="results"
              panes={[
                { id: "runs", content: <RunList runs={listed} shown={shown} />, size: "20%", minSize: 140 },
                { id: "table", content: <RunResults key={shown} run={shown} title={title} />, minSize: 460 },
              ]}
            />
          ) : (
            <EmptyState
              icon={FolderInput}
              title="Drop a folder or files here"
              actions={
                <Button variant="primary" onClick={readFiles}>
                  Choose files
                </Button>
              }
            >
              Name the fields that you want, or ask a question, and get a table. What a script reads or returns shows
              here too.
            </EmptyState>
          );
        }}
      </Loaded>
      {paths && <NewBatch paths={paths} onPaths={setPaths} onClose={() => setPaths(undefined)} />}
    </Screen>
  );
}

function RunList({ runs, shown }: { runs: ResultRun[]; shown: string }) {
  return (
    <VirtualList
      label="Runs"
      count={runs.length}
      rowHeight={48}
      selected={runs.findIndex(({ id }) => id === shown)}
      onSelect={(index) => navigate({ screen: "results", run: runs[index]?.id })}
    >
      {(index) => {
        const run = runs[index];
        const state = run && [
          formatAge(run.startedAt),
          run.isReplay && "replay",
          run.status !== "ok" && (isPartlyRead(run) ? "Partly read" : RUN_LOOKS[run.status].word),
        ];
        return (
          <div className="grow">
            <p className="truncate">{run?.title}</p>
            <p className="truncate small muted">{state?.filter(Boolean).join(" · ")}</p>
          </div>
        );
      }}
    </VirtualList>
  );
}
