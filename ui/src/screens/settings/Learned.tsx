import { Trash2 } from "lucide-react";
import { useState } from "react";
import { call, useQuery, type ListedLesson } from "@/api";
import { navigate } from "@/app/routes";
import { Button, Dialog, IconButton, Loaded, Section, VirtualList } from "@/components";
import { plural } from "@/lib/format";
import { shortTitle } from "../review/values";

const ROW_HEIGHT = 36;
const MOST_ROWS = 14;

/** A layout's heading has all its lessons, and any other row has one. */
interface Row {
  isLayout: boolean;
  lessons: [ListedLesson, ...ListedLesson[]];
}

function rowsOf(lessons: ListedLesson[]): Row[] {
  const rows: Row[] = [];
  let layout: Row | undefined;
  for (const lesson of lessons) {
    if (layout?.lessons[0].layout === lesson.layout) layout.lessons.push(lesson);
    else rows.push((layout = { isLayout: true, lessons: [lesson] }));
    rows.push({ isLayout: false, lessons: [lesson] });
  }
  return rows;
}

const forget = (lessons: ListedLesson[]) => call("forget_lessons", { lessons: lessons.map(({ id }) => id) });

export function Learned() {
  const query = useQuery("lessons", {}, { on: ["reviews"] });
  const [doomed, setDoomed] = useState<ListedLesson[]>();

  function draw({ isLayout, lessons }: Row) {
    const [{ field, teaches, document, review }] = lessons;
    return isLayout ? (
      <>
        <strong className="grow truncate">Documents like {shortTitle(document)}</strong>
        <Button size="small" onClick={() => setDoomed(lessons)}>
          Forget this layout
        </Button>
      </>
    ) : (
      <>
        <span className="grow truncate" title={teaches}>
          <span className="mono">{field}</span> <span className="muted">{teaches}</span>
        </span>
        <span className="small truncate lesson-document">
          <button type="button" className="session-link" onClick={() => navigate({ screen: "review", field: review })}>
            {shortTitle(document)}
          </button>
        </span>
        <IconButton icon={Trash2} label={`Forget ${field} ${teaches}`} onClick={() => setDoomed(lessons)} />
      </>
    );
  }

  return (
    <Loaded query={query}>
      {(lessons) => {
        const rows = rowsOf(lessons);
        return (
          <Section
            title="What your reviews have taught"
            description="Each review shows the reader where a field stands in documents of that layout. It all stays on this computer."
            actions={lessons.length > 0 && <Button onClick={() => setDoomed(lessons)}>Forget all</Button>}
          >
            {rows.length === 0 ? (
              <p className="card card-row muted">Nothing has been learned yet. Review a field to teach the reader.</p>
            ) : (
              <div className="card fill" style={{ flexBasis: Math.min(rows.length, MOST_ROWS) * ROW_HEIGHT + 2 }}>
                <VirtualList label="Lessons" count={rows.length} rowHeight={ROW_HEIGHT}>
                  {(index) => rows[index] && draw(rows[index])}
                </VirtualList>
              </div>
            )}
            {doomed && (
              <Dialog
                title={`Forget ${plural(doomed.length, "lesson")}?`}
                description="Your reviews stay. Values that rest on these lessons alone go back to the queue."
                submit={{ label: "Forget", danger: true, run: () => forget(doomed) }}
                onClose={() => setDoomed(undefined)}
              />
            )}
          </Section>
        );
      }}
    </Loaded>
  );
}
