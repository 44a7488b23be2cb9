// A document's pages in one column. Only those near the view are drawn.
import { ChevronDown, ChevronUp, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";
import type { OcrEngine, ReviewDocument, Span } from "@/api";
import { useActions } from "@/app/actions";
import { IconButton } from "@/components";
import { overlaps, pageAt, PICTURE_WIDTHS, prefetchPage } from "./pages";
import { PageSheet } from "./PageSheet";
import type { Mark, Selection } from "./SourceView";
import "./pages.css";

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];
const ENGINES: Record<OcrEngine, string> = { "pp-ocr": "PP-OCR", tesseract: "Tesseract" };

/** A share of the pane's width. It holds from one document to the next. */
const useZoom = create(() => ({ zoom: 1 }));

interface PageViewProps {
  document: ReviewDocument;
  marks: Mark[];
  selected: Span[];
  /** It scrolls to `position` whenever `key` changes. */
  target: { key: string; position?: number };
  onSelect?: (selection: Selection) => void;
  /** The buttons at the end of its toolbar. */
  actions: ReactNode;
  /** What stands between the toolbar and the pages. */
  children: ReactNode;
}

export function PageView({ document, marks, selected, target, onSelect, actions, children }: PageViewProps) {
  const { source, pages, fields } = document;
  const { zoom } = useZoom();
  const scroller = useRef<HTMLDivElement>(null);
  const targetPage = target.position === undefined ? undefined : pageAt(pages, target.position);
  const [{ first, last, current }, setShown] = useState({
    first: targetPage ?? 0,
    last: targetPage ?? 0,
    current: targetPage ?? 0,
  });
  const [paneWidth, setPaneWidth] = useState(0);
  const frames = () => [...(scroller.current?.querySelectorAll<HTMLElement>(".page-frame") ?? [])];

  function measure() {
    const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = scroller.current ?? {};
    const tops = frames().map(({ offsetTop }) => offsetTop);
    const pageAtHeight = (y: number) =>
      Math.max(
        0,
        tops.findLastIndex((top) => top <= y),
      );
    // The reading line moves from the top of the view to its foot, so that the first and last pages are reached.
    const progress = scrollTop / Math.max(1, scrollHeight - clientHeight);
    const now = {
      first: pageAtHeight(scrollTop - clientHeight / 4),
      last: pageAtHeight(scrollTop + clientHeight * 1.25),
      current: pageAtHeight(scrollTop + clientHeight * (0.1 + 0.8 * progress)),
    };
    if (now.first !== first || now.last !== last || now.current !== current) setShown(now);
  }

  useEffect(() => {
    const resizing = new ResizeObserver(([pane]) => setPaneWidth(pane?.contentRect.width ?? 0));
    if (scroller.current) resizing.observe(scroller.current);
    return () => resizing.disconnect();
  }, []);
  useEffect(measure);

  // The page comes into view at once. Its sheet then centres the words, when it has them.
  useLayoutEffect(() => {
    const frame = targetPage === undefined ? undefined : frames()[targetPage];
    if (frame && !frame.querySelector("mark")) frame.scrollIntoView({ block: "start" });
  }, [target.key, targetPage]);

  useEffect(() => {
    const at = fields.findIndex(({ id }) => id === target.key);
    const nextOpen = fields.find(({ doubt }, index) => index > at && doubt !== null);
    for (const field of [nextOpen, fields[at + 1], fields[at - 1]]) {
      if (field?.spans[0]) prefetchPage(source, pages, field.spans[0][0]);
    }
  }, [source, pages, fields, target.key]);

  /** Keeps what is in the middle of the view there. */
  function setZoom(wanted = zoom) {
    const view = scroller.current;
    if (!view) return;
    const x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
    const y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
    flushSync(() => useZoom.setState({ zoom: wanted }));
    view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
    const mark = view.querySelector("mark[data-kind=current]");
    if (targetPage === current) mark?.scrollIntoView({ block: "center", inline: "center" });
  }
  const zoomBy = (steps: number) => setZoom(ZOOMS[ZOOMS.indexOf(zoom) + steps]);
  const turnTo = (page: number) => frames()[page]?.scrollIntoView({ block: "start" });

  useActions("Page", [
    { title: "Zoom in on the page", keys: ["equal", "shift+equal", "add"], run: () => zoomBy(1) },
    { title: "Zoom out of the page", keys: ["minus", "subtract"], run: () => zoomBy(-1) },
    { title: "Fit the page to the pane", keys: "0", run: () => setZoom(1) },
    { title: "Next page", keys: "pagedown", run: () => turnTo(current + 1) },
    { title: "Previous page", keys: "pageup", run: () => turnTo(current - 1) },
    { title: "First page", keys: "home", run: () => turnTo(0) },
    { title: "Last page", keys: "end", run: () => turnTo(pages.length - 1) },
  ]);

  const engine = pages[current]?.ocr;
  const caption = [
    pages.length > 1 && `Page ${current + 1} of ${pages.length}`,
    engine && `Read by ${ENGINES[engine]}`,
    onSelect && "Click or drag over words to fill the field",
  ]
    .filter(Boolean)
    .join(" · ");
  const isLarge = paneWidth * zoom * devicePixelRatio > PICTURE_WIDTHS[0];

  return (
    <>
      <div className="toolbar">
        <span className="grow truncate small muted numeric" title={caption}>
          {caption}
        </span>
        {pages.length > 1 && (
          <>
            <IconButton icon={ChevronUp} label="Previous page" keys="pageup" onClick={() => turnTo(current - 1)} />
            <IconButton icon={ChevronDown} label="Next page" keys="pagedown" onClick={() => turnTo(current + 1)} />
          </>
        )}
        <IconButton icon={ZoomOut} label="Zoom out" keys="minus" onClick={() => zoomBy(-1)} />
        <IconButton icon={ZoomIn} label="Zoom in" keys="equal" onClick={() => zoomBy(1)} />
        {actions}
      </div>
      {children}
      <div ref={scroller} className="page-view" tabIndex={0} role="group" aria-label="Pages" onScroll={measure}>
        <div className="page-column" style={{ width: `${zoom * 100}%` }}>
          {pages.map((page, index) => (
            <div key={index} className="page-frame" style={{ aspectRatio: page.width / page.height }}>
              {((first <= index && index <= last) || index === targetPage) && (
                <PageSheet
                  {...{ source, index, page, isLarge, selected, onSelect }}
                  marks={marks.filter(({ span }) => overlaps(span, page.span))}
                  target={index === targetPage ? { key: target.key, position: target.position ?? 0 } : undefined}
                />
              )}
            </div>
          ))}
        </div>
      </div>
    </>
  );
}
