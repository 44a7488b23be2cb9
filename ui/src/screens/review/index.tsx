import { CheckCheck, CircleAlert, CircleCheck, Undo2 } from "lucide-react";
import { useState } from "react";
import { useQuery, type QueueFilter } from "@/api";
import { useActions } from "@/app/actions";
import { navigate, type RouteOf } from "@/app/routes";
import { Button, EmptyState, IconButton, Loaded, Loading, Panes, Screen } from "@/components";
import { formatCount } from "@/lib/format";
import { BulkAccept } from "./BulkAccept";
import { DocumentView } from "./DocumentView";
import { Filters } from "./Filters";
import { ON_QUEUE } from "./OpenCount";
import { ofReplay, OutOfDate } from "./OutOfDate";
import { QueueList } from "./QueueList";
import "./review.css";
import { TableView } from "./table/TableView";
import { ON_REVIEWS, useQueue, type Cursor, type Queue } from "./useQueue";
import { isTable } from "./values";
import { Settled } from "./Settled";
import { Withdraw } from "./Withdraw";

export default function ReviewScreen({ field, collection, run, name, doubt }: RouteOf<"review">) {
  const filter = { collection, run, field: name, doubt };
  const start = useQuery("review_entry", field ? { field } : undefined);
  const onFilter = ({ collection, run, field: name, doubt }: QueueFilter) =>
    navigate({ screen: "review", collection, run, name, doubt }, { replace: true });
  const key = JSON.stringify([field, filter]);

  return (
    <Screen title="Review" detail={<Count filter={filter} />} actions={<Filters filter={filter} onFilter={onFilter} />}>
      {field ? (
        <Loaded query={start}>{(entry) => <Desk key={key} filter={filter} start={entry} />}</Loaded>
      ) : (
        <Desk key={key} filter={filter} />
      )}
    </Screen>
  );
}

function Count({ filter }: { filter: QueueFilter }) {
  const count = useQuery("review_count", { filter }, ON_QUEUE).data;
  return <span className="grow review-count">{count !== undefined && `${formatCount(count)} open`}</span>;
}

function Desk({ filter, start }: { filter: QueueFilter; start?: Cursor }) {
  const queue = useQueue(filter, start);
  const [isBulk, setBulk] = useState(false);
  const undo = () => queue.undo();
  useActions("Queue", [
    { title: "Undo the last review", keys: ["u", "mod+z"], whileTyping: false, run: undo },
    { title: "Accept in bulk…", keys: "b", run: () => setBulk(true) },
  ]);

  const list = (
    <section className="fill review-pane" aria-label="Open fields">
      <div className="toolbar">
        <h2 className="grow document-title">Queue</h2>
        <IconButton icon={Undo2} label="Undo" keys="u" onClick={undo} />
        <IconButton icon={CheckCheck} label="Accept in bulk" keys="b" onClick={() => setBulk(true)} />
        <Withdraw filter={filter} onDone={queue.restart} />
      </div>
      <QueueList list={queue.list} />
    </section>
  );
  return (
    <>
      <Settled decisions={queue.decisions} onEntry={queue.list.onSelect} />
      <Loaded query={queue.query}>
        {() =>
          queue.cursor ? (
            <Panes
              id="review"
              panes={[
                { id: "queue", content: list, size: "20%", minSize: 140 },
                { id: "document", content: <Current queue={queue} cursor={queue.cursor} />, minSize: 460 },
              ]}
            />
          ) : queue.isPartial ? (
            <Loading />
          ) : (
            <AllDone filter={filter} queue={queue} />
          )
        }
      </Loaded>
      {isBulk && <BulkAccept filter={filter} onAccept={queue.acceptAll} onClose={() => setBulk(false)} />}
    </>
  );
}

function Current({ queue, cursor }: { queue: Queue; cursor: Cursor }) {
  const { data, error } = useQuery("review_document", { reading: cursor.reading }, ON_REVIEWS);
  const field = data?.fields.find(({ id }) => id === cursor.id);
  if (error) {
    return (
      <EmptyState
        icon={CircleAlert}
        title="This field cannot be shown"
        actions={<Button onClick={queue.skip}>Go on</Button>}
      >
        <p role="alert">{error.message}</p>
      </EmptyState>
    );
  }
  if (!data || !field) return <Loading />;
  const shown = { document: data, field, queue };
  return isTable(field.ask) ? <TableView key={field.id} {...shown} /> : <DocumentView {...shown} />;
}

function AllDone({ filter, queue }: { filter: QueueFilter; queue: Queue }) {
  const { collection, run = queue.lastRun } = filter;
  const latest = useQuery("run_corrections", run ? { run } : undefined, { on: ["reviews", ofReplay] }).data?.current;
  const isFiltered = Object.values(filter).some(Boolean);
  return (
    <EmptyState
      icon={CircleCheck}
      title={isFiltered ? "Nothing left to review here" : "Nothing to review"}
      actions={
        <>
          <Button
            variant="primary"
            onClick={() => navigate({ screen: "results", ...(collection ? { collection } : { run: latest ?? run }) })}
          >
            {run || collection ? "See the results" : "Read some files"}
          </Button>
          {isFiltered && <Button onClick={() => navigate({ screen: "review" })}>Show the whole queue</Button>}
          {queue.lastRun && (
            <Button icon={Undo2} keys="u" onClick={() => queue.undo()}>
              Undo
            </Button>
          )}
        </>
      }
    >
      <div className="stack">
        <p>When a reader is in doubt about a field, it waits here beside its source.</p>
        {run && <OutOfDate run={run} />}
      </div>
    </EmptyState>
  );
}
