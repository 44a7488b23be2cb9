// A source's text with marks on it. Words can be selected with the pointer or, once it has the focus, the keys.
import { standardKeymap } from "@codemirror/commands";
import { openSearchPanel, search, searchKeymap, SearchQuery, setSearchQuery } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import { Decoration, drawSelection, EditorView, keymap } from "@codemirror/view";
import { useEffectEvent, useImperativeHandle, useLayoutEffect, useMemo, useRef, type Ref } from "react";
import type { Excerpt, Span } from "@/api";
import "@/components/Code.css";
import { offsetsOf } from "./offsets";

export interface Mark {
  span: Span;
  /** The field under review, another field, another value that the reader considered, or what raised a doubt. */
  kind: "current" | "other" | "candidate" | "objection";
  title: string;
  /** The key that picks a candidate. */
  digit?: number;
}

/** Words that a person chose. */
export interface Selection {
  text: string;
  spans: Span[];
}

export interface SourceHandle {
  focus: () => void;
  find: () => void;
}

interface SourceViewProps {
  excerpt?: Excerpt;
  marks: Mark[];
  /** It scrolls to `position` whenever `key` or the excerpt changes. */
  target: { key: string; position?: number };
  onSelect?: (selection: Selection) => void;
  ref: Ref<SourceHandle>;
}

/** Enter is left to the screen, and an arrow at the text's edge is not. */
const CARET_KEYS = standardKeymap.filter(({ key }) => key !== "Enter").map((key) => ({ ...key, preventDefault: true }));

const marking = new Compartment();
const centre = (position: number) => EditorView.scrollIntoView(position, { y: "center" });

const sourceState = (doc: string, onSelect: (from: number, to: number) => void) =>
  EditorState.create({
    doc,
    extensions: [
      // Splitting at CRLF too would drop a unit a line, and shift every mark.
      EditorState.lineSeparator.of("\n"),
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
      // The blink would run after each step to the next field, even with the caret hidden.
      drawSelection({ cursorBlinkRate: 0 }),
      search({ top: true }),
      keymap.of([...searchKeymap, ...CARET_KEYS]),
      marking.of([]),
      EditorView.updateListener.of(({ transactions, state }) => {
        // What a search finds is mostly a label near the value, which must not become the value.
        const isChosen = transactions.some((one) => one.isUserEvent("select") && !one.isUserEvent("select.search"));
        if (isChosen) onSelect(state.selection.main.from, state.selection.main.to);
      }),
    ],
  });

/** A new state, since after an edit CodeMirror may draw all of the new text. A search that is being typed goes on. */
function show(view: EditorView, state: EditorState) {
  const searchBox = () => view.dom.querySelector<HTMLInputElement>("[main-field]");
  const typed = searchBox() === document.activeElement ? searchBox()?.value : undefined;
  view.setState(state);
  if (typed === undefined) return;
  openSearchPanel(view);
  view.dispatch({ effects: setSearchQuery.of(new SearchQuery({ search: typed })) });
  searchBox()?.setSelectionRange(typed.length, typed.length);
}

export function SourceView({ excerpt, marks, target, onSelect, ref }: SourceViewProps) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const { text = "", start = 0, end = 0 } = excerpt ?? {};
  const offsets = useMemo(() => offsetsOf(text, start), [text, start]);

  const reportSelection = useEffectEvent((from: number, to: number) => {
    const selected = text.slice(from, to);
    const words = selected.trim();
    const first = from + selected.indexOf(words);
    if (words)
      onSelect?.({ text: words, spans: [[offsets.toCodePoints(first), offsets.toCodePoints(first + words.length)]] });
  });

  useLayoutEffect(() => {
    const view = new EditorView({ parent: parent.current ?? undefined });
    editor.current = view;
    // Lines wrap anew at another width, which would carry the highlight out of view.
    const resizing = new ResizeObserver(() => view.dispatch({ effects: centre(view.state.selection.main.head) }));
    resizing.observe(view.dom);
    return () => {
      resizing.disconnect();
      view.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    const state = sourceState(text, (from, to) => reportSelection(from, to));
    if (editor.current) show(editor.current, state);
  }, [text]);

  useLayoutEffect(() => {
    const ranges = marks.flatMap(({ span, kind, title, digit }) => {
      const [from, to] = [Math.max(span[0], start), Math.min(span[1], end)];
      const attributes = { title, "data-kind": kind, ...(digit && { "data-digit": String(digit) }) };
      return from < to
        ? Decoration.mark({ tagName: "mark", attributes }).range(offsets.toUnits(from), offsets.toUnits(to))
        : [];
    });
    editor.current?.dispatch({ effects: marking.reconfigure(EditorView.decorations.of(Decoration.set(ranges, true))) });
  }, [marks, offsets, start, end]);

  useLayoutEffect(() => {
    const anchor = offsets.toUnits(Math.max(start, Math.min(target.position ?? start, end)));
    editor.current?.dispatch({ selection: { anchor }, effects: centre(anchor) });
  }, [target.key, target.position, offsets, start, end]);

  useImperativeHandle(ref, () => ({
    focus: () => editor.current?.focus(),
    find: () => editor.current && openSearchPanel(editor.current),
  }));

  return <div ref={parent} className="code code-fills source-view" />;
}
