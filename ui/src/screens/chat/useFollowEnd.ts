import { useLayoutEffect, useRef, useState } from "react";

/** How far from the end still counts as being there, in pixels. */
const SLACK = 24;
/** A scrollbar that floats over the content has no width to measure. */
const SCROLLBAR_WIDTH = 20;

const scrollsUp = ({ key, shiftKey, target }: KeyboardEvent) =>
  (["ArrowUp", "PageUp", "Home"].includes(key) || (key === " " && shiftKey)) &&
  !(target as Element).closest("input, textarea, [contenteditable=true]");

const grabsScrollbar = ({ target, offsetX }: MouseEvent, view: HTMLElement) =>
  target === view && offsetX > view.offsetWidth - SCROLLBAR_WIDTH;

/** Keeps `scroller` at its end while `content` grows, until the user scrolls up or unfolds something. */
export function useFollowEnd(atFirst: boolean) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(atFirst);
  const [atEnd, setAtEnd] = useState(true);

  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view || !content.current) return;
    let seen = { top: 0, height: 0 };
    const look = () => {
      const now = { top: view.scrollTop, height: view.scrollHeight };
      const isAtEnd = now.height - now.top - view.clientHeight < SLACK;
      // Rows that are measured move the view too, but they also change its height.
      if (now.top < seen.top && now.height === seen.height && !isAtEnd) following.current = false;
      if (now.top > seen.top && isAtEnd) following.current = true;
      seen = now;
      setAtEnd(isAtEnd || following.current);
    };
    const keepUp = () => {
      if (following.current) view.scrollTop = view.scrollHeight;
      look();
    };
    const resizes = new ResizeObserver(keepUp);
    resizes.observe(view);
    resizes.observe(content.current);
    const mounted = new AbortController();
    const options = { signal: mounted.signal, passive: true };
    const leaveIf = (leaves: boolean) => void (following.current &&= !leaves);
    // While the height changes, a scroll does not tell who made it, so the user's input must.
    const leaveIfUp = (goesUp: boolean) => leaveIf(goesUp && view.scrollTop > 0);
    view.addEventListener("scroll", look, options);
    view.addEventListener("wheel", ({ deltaY }) => leaveIfUp(deltaY < 0), options);
    view.addEventListener("keydown", (event) => leaveIfUp(scrollsUp(event)), options);
    view.addEventListener("mousedown", (event) => leaveIfUp(grabsScrollbar(event, view)), options);
    view.addEventListener("touchmove", () => leaveIfUp(true), options);
    view.addEventListener("click", ({ target }) => leaveIf(!!(target as Element).closest(".disclosure")), options);
    keepUp();
    return () => {
      resizes.disconnect();
      mounted.abort();
    };
  }, []);

  function follow(follows: boolean) {
    following.current = follows;
    if (follows) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }
  function scrollPages(pages: number) {
    const view = scroller.current;
    if (!view) return;
    if (pages < 0 && view.scrollTop > 0) following.current = false;
    view.scrollBy(0, pages * 0.85 * view.clientHeight);
    // The real event waits for the next frame. Until it hears of the scroll, a virtual list may put the view back.
    view.dispatchEvent(new Event("scroll"));
  }
  return { scroller, content, atEnd, follow, scrollPages };
}
