// The sidebar's lower part: every session, or what a search finds in them.
import { useVirtualizer } from "@tanstack/react-virtual";
import { Code, Hand, SquarePen } from "lucide-react";
import { useDeferredValue, useRef, useState } from "react";
import { useQuery, type SearchHit, type SessionListing } from "@/api";
import { useActions } from "@/app/actions";
import { navigate } from "@/app/routes";
import { Badge, ErrorNotice, IconButton, Menu, SearchInput, Spinner } from "@/components";
import { useOpenPrompts } from "@/components/Prompt";
import { formatAge } from "@/lib/format";
import { useSessionMenu } from "./useSessionMenu";
import "./SessionList.css";

const ROW_HEIGHT = 29;
const HITS_AT_A_TIME = 50;

const openSession = (session?: string) => navigate({ screen: "chat", session });

const openHit = ({ session, message }: SearchHit) =>
  navigate({ screen: "chat", session, message: message ?? undefined });

export function SessionList({ current }: { current?: string }) {
  const { data: sessions = [], error } = useQuery("sessions", {}, { on: ["sessions"] });
  const [search, setSearch] = useState("");
  const query = useDeferredValue(search.trim());
  const [longer, setLonger] = useState({ query, limit: HITS_AT_A_TIME });
  const limit = longer.query === query ? longer.limit : HITS_AT_A_TIME;
  // One more than is shown tells whether there are more.
  const hits = useQuery("search_sessions", query ? { query, limit: limit + 1 } : undefined, {
    on: ["sessions"],
    keepPrevious: true,
  });
  const field = useRef<HTMLInputElement>(null);

  const step = (by: number) => {
    const next = sessions[sessions.findIndex(({ id }) => id === current) + by];
    if (next) openSession(next.id);
  };
  useActions("Sessions", [
    { title: "Search the sessions", keys: "mod+shift+f", run: () => field.current?.select() },
    { title: "Previous session", keys: "alt+up", whileTyping: true, run: () => step(-1) },
    { title: "Next session", keys: "alt+down", whileTyping: true, run: () => step(1) },
  ]);

  const failure = error ?? (query ? hits.error : null);
  return (
    <section className="session-list fill" aria-label="Sessions">
      <div className="row">
        <SearchInput
          ref={field}
          className="grow"
          label="Search sessions"
          value={search}
          onValue={setSearch}
          onEnter={() => query && hits.data?.[0] && openHit(hits.data[0])}
          onKeyDown={(event) => {
            if (event.key !== "Escape" || !search) return;
            event.preventDefault();
            setSearch("");
          }}
        />
        <IconButton icon={SquarePen} label="New chat" keys="mod+n" onClick={() => openSession()} />
      </div>
      {failure && <ErrorNotice error={failure} />}
      {query ? (
        <Hits hits={hits.data} limit={limit} onMore={() => setLonger({ query, limit: limit + HITS_AT_A_TIME })} />
      ) : (
        <Sessions sessions={sessions} current={current} />
      )}
    </section>
  );
}

function Sessions({ sessions, current }: { sessions: SessionListing[]; current?: string }) {
  const asking = new Set(useOpenPrompts().map(({ session }) => session));
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: sessions.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  return (
    <div ref={scroller} className="scroll">
      <div className="session-rows" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const session = sessions[index] as SessionListing;
          return (
            <SessionRow
              key={session.id}
              session={session}
              top={start}
              isCurrent={session.id === current}
              asks={asking.has(session.id)}
            />
          );
        })}
      </div>
    </div>
  );
}

function SessionRow({
  session,
  top,
  isCurrent,
  asks,
}: {
  session: SessionListing;
  top: number;
  isCurrent: boolean;
  asks: boolean;
}) {
  const { id, title, busy, hasMessages, updatedAt } = session;
  const { items, dialog } = useSessionMenu(session, isCurrent);
  return (
    <div className="session-row" style={{ top }}>
      <button className="list-row" title={title} aria-current={isCurrent} onClick={() => openSession(id)}>
        {!hasMessages && <Code />}
        <span className="grow truncate">{title}</span>
        {asks ? (
          <Badge tone="warning" icon={Hand}>
            Needs you
          </Badge>
        ) : busy ? (
          <span className="row" role="img" aria-label="Working">
            <Spinner />
          </span>
        ) : (
          <span className="small faint">{formatAge(updatedAt)}</span>
        )}
      </button>
      <Menu label={`More for ${title}`} items={items} />
      {dialog}
    </div>
  );
}

function Hits({ hits, limit, onMore }: { hits?: SearchHit[]; limit: number; onMore: () => void }) {
  if (hits?.length === 0) return <p className="padded faint">Nothing matches.</p>;
  return (
    <div className="scroll">
      {hits?.slice(0, limit).map((hit) => (
        <button key={hit.message ?? hit.session} className="list-row search-hit" onClick={() => openHit(hit)}>
          <span className="truncate">{hit.title}</span>
          {hit.message && (
            <span className="small faint">
              {hit.snippet.map(({ text, matched }, index) => (matched ? <strong key={index}>{text}</strong> : text))}
            </span>
          )}
        </button>
      ))}
      {hits && hits.length > limit && (
        <p className="padded small faint">
          These are the first {limit}.{" "}
          <button className="link" onClick={onMore}>
            Show more
          </button>
        </p>
      )}
    </div>
  );
}
