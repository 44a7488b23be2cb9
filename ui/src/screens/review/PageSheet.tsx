// One page: its picture, a box on each value, and its words to click or drag over.
import { useLayoutEffect, useRef, useState, type PointerEvent } from "react";
import { useQuery, type PageOutline, type PageWord, type Rect, type Span } from "@/api";
import { ErrorNotice } from "@/components";
import { around, boxesOf, IMMUTABLE, overlaps, PICTURE_WIDTHS, selectionOf, wordsIn } from "./pages";
import type { Mark, Selection } from "./SourceView";

interface PageSheetProps {
  source: string;
  index: number;
  page: PageOutline;
  /** It is shown wider than its first picture. */
  isLarge: boolean;
  marks: Mark[];
  /** The words that are chosen so far. */
  selected: Span[];
  /** Brings the word at `position` into view whenever `key` changes. */
  target?: { key: string; position: number };
  onSelect?: (selection: Selection) => void;
}

export function PageSheet({ source, index, page, isLarge, marks, selected, target, onSelect }: PageSheetProps) {
  const first = useQuery("page_picture", { source, page: index, width: PICTURE_WIDTHS[0] }, IMMUTABLE);
  const sharp = useQuery(
    "page_picture",
    isLarge ? { source, page: index, width: PICTURE_WIDTHS[1] } : undefined,
    IMMUTABLE,
  );
  const words = useQuery("page_words", { source, page: index }, IMMUTABLE).data ?? [];
  const picture = sharp.data ?? first.data;
  const [drag, setDrag] = useState<{ from: Rect; over: Rect }>();
  const [hovered, setHovered] = useState<PageWord>();

  const anchor = useRef<HTMLSpanElement>(null);
  const anchorBox = target && words.find(({ span }) => span[1] > target.position)?.bounds;
  useLayoutEffect(() => {
    anchor.current?.scrollIntoView({ block: "center", inline: "center" });
  }, [target?.key, anchorBox]);

  function pointAt({ currentTarget, clientX, clientY }: PointerEvent): Rect {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const [x, y] = [((clientX - left) / width) * page.width, ((clientY - top) / height) * page.height];
    return [x, y, x, y];
  }

  function press(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag({ from: pointAt(event), over: pointAt(event) });
  }

  function move(event: PointerEvent) {
    if (drag) setDrag({ ...drag, over: around(drag.from, pointAt(event)) });
    else setHovered(wordsIn(words, pointAt(event))[0]);
  }

  function release(event: PointerEvent) {
    const chosen = drag ? wordsIn(words, around(drag.from, pointAt(event))) : [];
    const kept = words.filter((word) => event.shiftKey && selected.some((span) => overlaps(span, word.span)));
    setDrag(undefined);
    if (chosen.length > 0) onSelect?.(selectionOf(words, [...kept, ...chosen]));
  }

  const percent = (part: number, whole: number) => `${(100 * part) / whole}%`;
  const place = ([left, top, right, bottom]: Rect) => ({
    left: percent(left, page.width),
    top: percent(top, page.height),
    width: percent(right - left, page.width),
    height: percent(bottom - top, page.height),
  });
  const chosen = drag
    ? wordsIn(words, drag.over).map(({ bounds }) => bounds)
    : selected.flatMap((span) => boxesOf(words, span));
  const pointing = onSelect && {
    onPointerDown: press,
    onPointerMove: move,
    onPointerUp: release,
    onPointerCancel: () => setDrag(undefined),
    onPointerLeave: () => setHovered(undefined),
  };

  return (
    <div className="page-sheet" data-selectable={onSelect && words.length > 0} {...pointing}>
      {picture && (
        <img src={`data:${picture.mimeType};base64,${picture.data}`} alt={`Page ${index + 1}`} draggable={false} />
      )}
      {first.error && <ErrorNotice error={first.error} />}
      {marks.flatMap(({ span, kind, title, digit }, mark) =>
        boxesOf(words, span).map((box, line) => (
          <mark
            key={`${mark} ${line}`}
            data-kind={kind}
            data-digit={line === 0 ? digit : undefined}
            title={title}
            style={place(box)}
          />
        )),
      )}
      {chosen.map((box, at) => (
        <span key={at} className="page-chosen" style={place(box)} />
      ))}
      {hovered && !drag && <span className="page-hovered" style={place(hovered.bounds)} />}
      {drag && <span className="page-drag" style={place(drag.over)} />}
      {anchorBox && <span ref={anchor} style={place(anchorBox)} />}
    </div>
  );
}
