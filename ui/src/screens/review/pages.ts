// Where things are on a document's pages, and loading them ahead of the eye.
import { prefetch, type PageOutline, type PageWord, type Rect, type Span } from "@/api";

/** In pixels. The first is always loaded, and the second once the page is shown wider than that. */
export const PICTURE_WIDTHS = [1200, 2400] as const;
export const IMMUTABLE = { immutable: true };

/** The page that holds this code point, or -1. */
export const pageAt = (pages: PageOutline[], position: number) =>
  pages.findIndex(({ span }) => span[0] <= position && position < span[1]);

export function prefetchPage(source: string, pages: PageOutline[], position?: number) {
  const page = position === undefined ? 0 : pageAt(pages, position);
  if (!pages[page]) return;
  prefetch("page_picture", { source, page, width: PICTURE_WIDTHS[0] }, IMMUTABLE);
  prefetch("page_words", { source, page }, IMMUTABLE);
}

export const overlaps = (a: Span, b: Span) => a[0] < b[1] && b[0] < a[1];

export const around = (a: Rect, b: Rect): Rect => [
  Math.min(a[0], b[0]),
  Math.min(a[1], b[1]),
  Math.max(a[2], b[2]),
  Math.max(a[3], b[3]),
];

/** One box for each line of a span's words. */
export function boxesOf(words: PageWord[], span: Span): Rect[] {
  const boxes: Rect[] = [];
  for (const { bounds } of words.filter((word) => overlaps(word.span, span))) {
    const last = boxes.at(-1);
    const middle = (bounds[1] + bounds[3]) / 2;
    if (last && last[1] < middle && middle < last[3]) boxes[boxes.length - 1] = around(last, bounds);
    else boxes.push(bounds);
  }
  return boxes;
}

/** The words that a drag has passed over. One whose top or foot it only grazes is left out. */
export function wordsIn(words: PageWord[], [left, top, right, bottom]: Rect): PageWord[] {
  const touched = words.filter(
    ({ bounds }) => bounds[0] <= right && left <= bounds[2] && bounds[1] <= bottom && top <= bounds[3],
  );
  const crossed = touched.filter(({ bounds }) => {
    const margin = (bounds[3] - bounds[1]) / 4;
    return bounds[1] + margin <= bottom && top <= bounds[3] - margin;
  });
  return crossed.length > 0 ? crossed : touched;
}

/** The text and spans of some of a page's `words`. Neighbours in reading order share a span. */
export function selectionOf(words: PageWord[], chosen: PageWord[]): { text: string; spans: Span[] } {
  const isChosen = new Set(chosen);
  const spans: Span[] = [];
  let text = "";
  words.forEach((word, index) => {
    if (!isChosen.has(word)) return;
    const [last, before] = [spans.at(-1), words[index - 1]];
    text += !last || last[1] === word.span[0] ? word.text : ` ${word.text}`;
    if (last && before && isChosen.has(before)) last[1] = word.span[1];
    else spans.push([...word.span]);
  });
  return { text, spans };
}
