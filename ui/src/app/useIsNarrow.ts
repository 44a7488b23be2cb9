import { useSyncExternalStore } from "react";

const narrow = matchMedia("(max-width: 1100px)");

function subscribe(onChange: () => void) {
  narrow.addEventListener("change", onChange);
  return () => narrow.removeEventListener("change", onChange);
}

/** Whether the window has room for only two panes beside the sidebar. */
export const useIsNarrow = () => useSyncExternalStore(subscribe, () => narrow.matches);
