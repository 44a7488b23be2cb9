// What the person is looking at in each run's trace. The waterfall and any view of the script share it.
import { create } from "zustand";
import type { CallFilter } from "@/api";

/** A row of the waterfall: a tool's heading, or with `index` one of its calls. */
export interface Row {
  name: string;
  index?: number;
}

export interface Focus {
  filter: CallFilter;
  call?: number;
  /** Set when the choice was made in the waterfall. Otherwise the row is found from `call`. */
  row?: Row;
}

const NOTHING: Focus = { filter: {} };
const useFocuses = create<Record<string, Focus>>(() => ({}));

export const useFocus = (run: string | undefined) => useFocuses((byRun) => byRun[run ?? ""] ?? NOTHING);

export function changeFocus(run: string, change: (focus: Focus) => Focus) {
  useFocuses.setState((byRun) => ({ [run]: change(byRun[run] ?? NOTHING) }));
}

export const showCall = (run: string, call: number) => changeFocus(run, () => ({ filter: {}, call }));

export const closeCall = (run: string) => changeFocus(run, ({ filter }) => ({ filter }));

export function narrow(run: string, change: CallFilter) {
  changeFocus(run, ({ filter }) => ({ filter: { ...filter, ...change } }));
}
