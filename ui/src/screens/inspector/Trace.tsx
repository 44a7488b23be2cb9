import { useRef } from "react";
import { useQuery, type CallStatus, type RunDetail, type TraceGroup } from "@/api";
import { useActions } from "@/app/actions";
import { Loaded, Panes, SearchInput, Select } from "@/components";
import { Code } from "@/components/Code";
import { CallView } from "./CallView";
import { narrow, useFocus } from "./focus";
import { countByLine, LINE_LINKS, useLineLinks } from "./lineLinks";
import { CALL_LOOKS, newsOf } from "./status";
import { Waterfall } from "./Waterfall";

/** The script over its calls, and the chosen call under them. */
export function Trace({ detail: { summary, script }, showsScript }: { detail: RunDetail; showsScript: boolean }) {
  const run = summary.id;
  const { filter, call } = useFocus(run);
  const on = [newsOf(run)];
  const everything = useQuery("trace_groups", { run, filter: {} }, { on });
  const matching = useQuery("trace_groups", { run, filter }, { on, keepPrevious: true });
  const calls = (
    <>
      <Filters run={run} groups={everything.data ?? []} />
      <Loaded query={matching}>{(groups) => <Waterfall summary={summary} groups={groups} />}</Loaded>
    </>
  );
  return (
    <Panes
      id="trace"
      vertical
      panes={[
        showsScript && script !== null && { id: "script", size: "28%", content: <Script run={run} code={script} /> },
        { id: "calls", minSize: 120, content: calls },
        call !== undefined && { id: "call", size: "38%", content: <CallView run={run} call={call} /> },
      ]}
    />
  );
}

function Script({ run, code }: { run: string; code: string }) {
  const onView = useLineLinks(run);
  return (
    <Code label="Script" language="javascript" lineNumbers wrap value={code} extensions={LINE_LINKS} onView={onView} />
  );
}

function Filters({ run, groups }: { run: string; groups: TraceGroup[] }) {
  const { filter } = useFocus(run);
  const search = useRef<HTMLInputElement>(null);
  useActions("Run", [{ title: "Filter calls", keys: "mod+shift+l", run: () => search.current?.focus() }]);

  const statuses = (Object.keys(CALL_LOOKS) as CallStatus[]).filter(
    (status) => status === filter.status || groups.some((group) => group.status === status),
  );
  const lines = [...countByLine(groups).keys()].sort((a, b) => a - b);
  return (
    <div className="toolbar trace-filters">
      <SearchInput
        ref={search}
        className="grow"
        label="Filter calls"
        value={filter.text ?? ""}
        onValue={(text) => narrow(run, { text: text || undefined })}
      />
      <Select<CallStatus | "">
        aria-label="Status"
        value={filter.status ?? ""}
        options={[
          { value: "", label: "Any status" },
          ...statuses.map((value) => ({ value, label: CALL_LOOKS[value].word })),
        ]}
        onValue={(status) => narrow(run, { status: status || undefined })}
      />
      {lines.length > 0 && (
        <Select
          aria-label="Script line"
          value={String(filter.line ?? "")}
          options={[
            { value: "", label: "Any line" },
            ...lines.map((line) => ({ value: `${line}`, label: `Line ${line}` })),
          ]}
          onValue={(line) => narrow(run, { line: Number(line) || undefined })}
        />
      )}
    </div>
  );
}
