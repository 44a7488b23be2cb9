// Ties a script's lines to its run: a gutter counts each line's calls, and the chosen call's line is marked.
import { Range, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker } from "@codemirror/view";
import { useEffect, useMemo, useState } from "react";
import { useQuery, type TraceGroup } from "@/api";
import { formatCompact, plural } from "@/lib/format";
import { narrow, useFocus } from "./focus";
import { newsOf } from "./status";

interface Links {
  callsByLine: Map<number, number>;
  marked?: number;
  failed?: number;
  onLine?: (line: number) => void;
}

class CallCount extends GutterMarker {
  constructor(readonly count: number) {
    super();
  }

  eq = (other: CallCount) => other.count === this.count;

  toDOM = () => {
    const title = `Show this line's ${plural(this.count, "call")}`;
    return Object.assign(document.createElement("span"), { textContent: formatCompact(this.count), title });
  };
}

const NO_LINKS: Links = { callsByLine: new Map() };
const setLinks = StateEffect.define<Links>();
const links = StateField.define<Links>({
  create: () => NO_LINKS,
  update: (last, { effects }) => effects.find((effect) => effect.is(setLinks))?.value ?? last,
});

function onLine<Value extends Decoration | GutterMarker>(doc: Text, line: number | undefined, value: Value) {
  return line && line <= doc.lines ? [value.range(doc.line(line).from) as Range<Value>] : [];
}

function chooseLine(view: EditorView, position: number) {
  const { callsByLine, onLine } = view.state.field(links);
  const { number } = view.state.doc.lineAt(position);
  if (callsByLine.has(number)) onLine?.(number);
  return false;
}

export const LINE_LINKS = [
  links,
  EditorView.decorations.compute([links, "doc"], (state) => {
    const { marked, failed } = state.field(links);
    const lines = [
      ...onLine(state.doc, failed, Decoration.line({ class: "line-failed" })),
      ...onLine(state.doc, marked, Decoration.line({ class: "line-marked" })),
    ];
    return Decoration.set(lines, true);
  }),
  gutter({
    class: "call-counts",
    markers({ state }) {
      const counts = [...state.field(links).callsByLine];
      return RangeSet.of(
        counts.flatMap(([line, count]) => onLine<GutterMarker>(state.doc, line, new CallCount(count))),
        true,
      );
    },
    domEventHandlers: { click: (view, block) => chooseLine(view, block.from) },
  }),
  EditorView.domEventHandlers({
    // In an editor a click places the caret, and a drag selects text anywhere.
    click: (event, view) =>
      view.state.readOnly && getSelection()?.isCollapsed && chooseLine(view, view.posAtCoords(event, false)),
  }),
];

export function countByLine(groups: TraceGroup[] = []) {
  const counts = new Map<number, number>();
  for (const { line, count } of groups) if (line) counts.set(line, (counts.get(line) ?? 0) + count);
  return counts;
}

/** Keeps an editor that has `LINE_LINKS` in step with a run. Give the result to its `onView`. */
export function useLineLinks(run: string | undefined) {
  const [view, setView] = useState<EditorView>();
  const { call, filter } = useFocus(run);
  const on = [newsOf(run ?? "")];
  const groups = useQuery("trace_groups", run ? { run, filter: {} } : undefined, { on }).data;
  const failed = useQuery("run_detail", run ? { run } : undefined).data?.summary.error?.line ?? undefined;
  const chosen = useQuery("call_detail", run && call ? { run, call } : undefined, { keepPrevious: true }).data;
  const marked = run ? ((call && chosen?.line) ?? filter.line) : undefined;
  const callsByLine = useMemo(() => countByLine(groups), [groups]);

  useEffect(() => {
    const onLine = (line: number) => run && narrow(run, { line: line === filter.line ? undefined : line });
    view?.dispatch({ effects: setLinks.of({ callsByLine, marked, failed, onLine }) });
  }, [view, run, callsByLine, marked, failed, filter.line]);

  const shown = marked ?? failed;
  useEffect(() => {
    if (!view || !shown || shown > view.state.doc.lines) return;
    view.dispatch({ effects: EditorView.scrollIntoView(view.state.doc.line(shown).from, { yMargin: 24 }) });
  }, [view, shown]);

  return setView;
}
