import { useEffect, useRef, useState } from "react";

/** A question takes no answer at first, so that a second click meant for the one before cannot allow it unseen. */
const ARMING_MS = 350;
/** How much of a long question's body counts as seeing it. The rest scrolls. */
const ENOUGH_PIXELS = 60;
const THRESHOLDS = Array.from({ length: 21 }, (_, step) => step / 20);

/** Brings a question's card into view, and follows whether what it asks can be seen. */
export function useInView() {
  const card = useRef<HTMLElement>(null);
  const [isArmed, setArmed] = useState(false);
  const [isInView, setInView] = useState(false);
  useEffect(() => {
    const element = card.current as HTMLElement;
    const asked = element.querySelector(".prompt-body") ?? element;
    // It grows as a form loads, and shrinks with the window.
    const size = new ResizeObserver(() => element.scrollIntoView({ block: "nearest" }));
    const view = new IntersectionObserver(
      (changes) => {
        const { height = 0 } = changes.at(-1)?.intersectionRect ?? {};
        setInView(height > 0 && height + 1 >= Math.min(ENOUGH_PIXELS, asked.scrollHeight));
      },
      { threshold: THRESHOLDS },
    );
    size.observe(element);
    view.observe(asked);
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => {
      size.disconnect();
      view.disconnect();
      clearTimeout(timer);
    };
  }, []);
  return { card, isArmed, isInView };
}
