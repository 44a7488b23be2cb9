import { Trash2 } from "lucide-react";
import { useState } from "react";
import { call, useQuery, type SessionDiskUse } from "@/api";
import { navigate, type Route } from "@/app/routes";
import { Dialog, IconButton, Loaded, Progress, Section, VirtualList } from "@/components";
import { formatAge, formatBytes, plural } from "@/lib/format";

const ROW_HEIGHT = 36;
const MOST_ROWS = 12;
const SESSION_ERASED = "Its messages and runs are erased, with the sources and reviews that no other session uses.";
const SCRIPT_ERASED = "The script is erased, with the values that it stored.";
const COLLECTION_ERASED = "Its rows are erased, with the sources and reviews that nothing else uses.";

/** What a row stands for: where it opens, how it is deleted, and what that erases. */
function ownerOf({ id, isScript, isCollection, title: name }: SessionDiskUse) {
  const owner = (route: Route, remove: () => unknown, erased: string) => ({ route, remove, erased });
  if (isScript) return owner({ screen: "scripts", name }, () => call("delete_script", { name }), SCRIPT_ERASED);
  if (isCollection)
    return owner({ screen: "results", collection: name }, () => call("remove_collection", { name }), COLLECTION_ERASED);
  return owner({ screen: "chat", session: id }, () => call("delete_session", { session: id }), SESSION_ERASED);
}

export function Storage() {
  const use = useQuery("session_disk_use", {}, { on: ["sessions", "scripts"] });
  const [deleting, setDeleting] = useState<SessionDiskUse>();

  const row = (session: SessionDiskUse, largest: number) => (
    <>
      <span className="grow truncate">
        <button type="button" className="session-link" onClick={() => navigate(ownerOf(session).route)}>
          {session.title || "Untitled"}
        </button>
      </span>
      <span className="small faint">
        {session.isScript && "A saved script’s store · "}
        {session.isCollection && "A collection · "}
        {session.sharedBytes > 0 && `${formatBytes(session.sharedBytes)} more is shared · `}
        {formatAge(session.updatedAt)}
      </span>
      <span className="disk-bar">
        <Progress label={`Size of ${session.title}`} value={session.bytes / largest} />
      </span>
      <span className="disk-size small muted numeric">{formatBytes(session.bytes)}</span>
      <IconButton icon={Trash2} label={`Delete ${session.title}`} onClick={() => setDeleting(session)} />
    </>
  );

  return (
    <Loaded query={use}>
      {(sessions) => {
        const total = sessions.reduce((sum, session) => sum + session.bytes, 0);
        const scripts = sessions.filter(({ isScript }) => isScript).length;
        const counted =
          plural(sessions.length - scripts, "session") + (scripts ? ` and ${plural(scripts, "saved script")}` : "");
        return (
          <Section
            title="Disk use by session"
            description={`${counted}, ${formatBytes(total)} of their own. Deleting one frees about the size shown.`}
          >
            {sessions.length === 0 ? (
              <p className="card card-row muted">Nothing is saved yet.</p>
            ) : (
              <div className="card fill" style={{ flexBasis: Math.min(sessions.length, MOST_ROWS) * ROW_HEIGHT + 2 }}>
                <VirtualList label="Sessions by size" count={sessions.length} rowHeight={ROW_HEIGHT}>
                  {(index) => sessions[index] && row(sessions[index], sessions[0]?.bytes ?? 1)}
                </VirtualList>
              </div>
            )}
            {deleting && (
              <Dialog
                title={`Delete “${deleting.title}”?`}
                description={`${ownerOf(deleting).erased} This cannot be undone.`}
                submit={{ label: "Delete", danger: true, run: ownerOf(deleting).remove }}
                onClose={() => setDeleting(undefined)}
              />
            )}
          </Section>
        );
      }}
    </Loaded>
  );
}
