import { ChevronRight, History, ListTree } from "lucide-react";
import { useEffect, useState, type KeyboardEvent } from "react";
import { call, useQuery, type CallFilter, type CallStatus, type RunSummary, type TraceGroup } from "@/api";
import { attempt, Badge, EmptyState, VirtualList, type Tone } from "@/components";
import { formatCost, formatCount, formatDuration } from "@/lib/format";
import { changeFocus, useFocus, type Row } from "./focus";
import { byTool, layOut, splitToolName, type Section, type ToolCalls } from "./rows";
import { CALL_LOOKS, newsOf } from "./status";

const ROW_HEIGHT = 26;
const PAGE = 100;
/** A tool with more calls starts folded, so that the tools after it stay in view. */
const FEW_CALLS = 20;
const NOTABLE: CallStatus[] = ["waiting", "running", "error", "denied"];

interface Scale {
  /** The time that the whole width stands for. */
  totalMs: number;
  showsCost: boolean;
}

/** How long the run has taken, which keeps growing while it runs. */
function useElapsed({ ms, status, startedAt }: RunSummary) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (status !== "running") return;
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, [status]);
  return status === "running" ? now - startedAt : (ms ?? 0);
}

export function Waterfall({ summary, groups }: { summary: RunSummary; groups: TraceGroup[] }) {
  const run = summary.id;
  const { filter, call: chosen, row } = useFocus(run);
  const [opened, setOpened] = useState<Record<string, boolean>>({});
  const place = useQuery("call_place", chosen && !row ? { run, filter, call: chosen } : undefined).data;
  const current: Row | undefined = row ?? place ?? undefined;

  const tools = byTool(groups);
  const isFiltered = Object.values(filter).some(Boolean);
  const isOpen = (tool: ToolCalls) =>
    tool.name === place?.name ||
    (opened[tool.name] ?? (isFiltered || tool.count <= FEW_CALLS || tool === tools.at(-1)));
  const rows = layOut(tools, isOpen);
  const scale = {
    totalMs: Math.max(useElapsed(summary), ...tools.map((tool) => tool.endMs), 1),
    showsCost: tools.some((tool) => tool.cost),
  };

  function select(at: number) {
    const { section, index } = rows.at(at);
    const row = { name: section.name, index };
    if (place) setOpened((opened) => ({ ...opened, [place.name]: true }));
    changeFocus(run, (focus) => ({ ...focus, row }));
    if (index === undefined) return;
    void attempt(async () => {
      const [found] = await call("trace_page", { run, filter: { ...filter, name: row.name }, offset: index, limit: 1 });
      changeFocus(run, (focus) => (focus.row === row ? { ...focus, call: found?.id } : focus));
    });
  }

  function fold(name: string, open: boolean) {
    setOpened((opened) => ({ ...opened, [name]: open }));
    changeFocus(run, (focus) => ({ ...focus, row: { name } }));
  }

  function foldByKey(event: KeyboardEvent) {
    const tool = tools.find((tool) => tool.name === current?.name);
    if (!tool) return;
    const toggled = current?.index === undefined ? !isOpen(tool) : undefined;
    const open = { ArrowLeft: false, ArrowRight: toggled && true, Enter: toggled }[event.key];
    if (open === undefined || (event.key === "ArrowRight" && !open)) return;
    event.preventDefault();
    fold(tool.name, open);
  }

  if (tools.length === 0) {
    const title = isFiltered ? "No call matches" : summary.status === "running" ? "No calls yet" : "It made no calls";
    return <EmptyState icon={ListTree} title={title} />;
  }
  return (
    <div className="fill waterfall" onKeyDown={foldByKey}>
      <VirtualList
        label="Calls"
        count={rows.count}
        rowHeight={ROW_HEIGHT}
        selected={current && rows.placeOf(current)}
        onSelect={select}
      >
        {(at) => {
          const { section, index } = rows.at(at);
          return index === undefined ? (
            <ToolRow section={section} scale={scale} onClick={() => fold(section.name, !section.isOpen)} />
          ) : (
            <CallRow run={run} filter={{ ...filter, name: section.name }} index={index} scale={scale} />
          );
        }}
      </VirtualList>
    </div>
  );
}

function ToolRow({ section, scale, onClick }: { section: Section; scale: Scale; onClick: () => void }) {
  const { name, count, byStatus, startMs, cost, isOpen } = section;
  const { server, tool } = splitToolName(name);
  const endMs = byStatus.running || byStatus.waiting ? scale.totalMs : section.endMs;
  return (
    <div className="trace-row trace-tool" data-open={isOpen} title={name} onClick={onClick}>
      <ChevronRight aria-label={isOpen ? "Open" : "Folded"} />
      <span className="row grow">
        <span className="truncate">
          {server && <span className="faint">{server} / </span>}
          <strong>{tool}</strong>
        </span>
        <span className="faint numeric">{formatCount(count)}</span>
        {NOTABLE.filter((status) => byStatus[status]).map((status) => (
          <Badge
            key={status}
            tone={CALL_LOOKS[status].tone}
            icon={CALL_LOOKS[status].icon}
            title={CALL_LOOKS[status].word}
          >
            {formatCount(byStatus[status] ?? 0)}
          </Badge>
        ))}
      </span>
      <Timing startMs={startMs} waitMs={0} ms={endMs - startMs} cost={cost} tone="neutral" scale={scale} />
    </div>
  );
}

function CallRow({ run, filter, index, scale }: { run: string; filter: CallFilter; index: number; scale: Scale }) {
  const offset = index - (index % PAGE);
  const call = useQuery("trace_page", { run, filter, offset, limit: PAGE }, { on: [newsOf(run)] }).data?.[index % PAGE];
  if (!call) return <span className="visually-hidden">Loading</span>;
  const { icon: Icon, tone, word } = CALL_LOOKS[call.status];
  const soFar = Math.max(0, scale.totalMs - call.startMs - call.waitMs);
  const [waitMs, ms] = call.status === "waiting" ? [soFar, 0] : [call.waitMs, call.ms ?? soFar];
  return (
    <div className="trace-row trace-call">
      <Icon className="toned" data-tone={tone} aria-label={word} />
      <span className="mono grow truncate muted">{call.preview}</span>
      {call.replayed && <History className="faint" aria-label="From the record" />}
      {call.kept && <History className="faint" aria-label="Kept from an earlier reading" />}
      <Timing {...call} waitMs={waitMs} ms={ms} tone={call.status === "ok" ? "accent" : tone} scale={scale} />
    </div>
  );
}

interface TimingProps {
  startMs: number;
  waitMs: number;
  ms: number;
  cost: number | null;
  tone: Tone;
  scale: Scale;
}

/** A thin line for the wait, then a bar for the call itself. */
function Timing({ startMs, waitMs, ms, cost, tone, scale }: TimingProps) {
  const share = (part: number) => `${(100 * part) / scale.totalMs}%`;
  return (
    <>
      <span className="trace-track" data-tone={tone}>
        <span className="trace-wait" style={{ left: share(startMs), width: share(waitMs) }} />
        <span className="trace-bar" style={{ left: share(startMs + waitMs), width: share(ms) }} />
      </span>
      <span className="trace-figure">{formatDuration(ms)}</span>
      {scale.showsCost && <span className="trace-figure">{cost !== null && formatCost(cost)}</span>}
    </>
  );
}
