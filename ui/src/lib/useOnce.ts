import { useRef, useState } from "react";

/** Longer than the gap in a double click. */
const REST_MS = 600;

/**
 * For starting something with effects, which a double click or a second key press must not start twice. The same
 * `request` is ignored while its work goes on, and for a moment after: the work may end between the two clicks.
 */
export function useOnce() {
  const latest = useRef<{ request: string }>(undefined);
  const [resting, setResting] = useState(false);

  async function once(request: unknown, work: () => Promise<unknown>) {
    const mine = { request: JSON.stringify(request) };
    if (latest.current?.request === mine.request) return;
    latest.current = mine;
    setResting(true);
    try {
      await work();
    } finally {
      setTimeout(() => {
        if (latest.current !== mine) return;
        latest.current = undefined;
        setResting(false);
      }, REST_MS);
    }
  }
  return { once, resting };
}
