import { useLayoutEffect, useRef, useState } from "react";

/** How far from the end still counts as being there, in pixels. */
const SLACK = 24;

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
    view.addEventListener("scroll", look, options);
    view.addEventListener("wheel", ({ deltaY }) => leaveIf(deltaY < 0 && view.scrollTop > 0), options);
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
  return { scroller, content, atEnd, follow };
}
