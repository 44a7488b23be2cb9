// Each script's unsaved edits, inputs and folder. They outlast a restart, so nothing typed is lost.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { RunDetail } from "@/api";

export interface InputValue {
  text: string;
  isJson: boolean;
}

export interface Draft {
  /** Present while it differs from what is saved. */
  code?: string;
  inputs: Record<string, InputValue>;
  workspace?: string;
  /** Its runs share a session, so that they do not fill the sidebar. */
  session?: string;
}

/** The name of the script that has none yet. */
export const UNSAVED = "";

const BLANK: Draft = { inputs: {} };
const keyOf = (name: string) => `script ${name}`;

export const useDrafts = create<Partial<Record<string, Draft>>>()(persist(() => ({}), { name: "script-drafts" }));

export const draftOf = (name: string, drafts = useDrafts.getState()) => drafts[keyOf(name)] ?? BLANK;

export const useDraft = (name: string) => useDrafts((drafts) => draftOf(name, drafts));

export function changeDraft(name: string, change: Partial<Draft>) {
  useDrafts.setState({ [keyOf(name)]: { ...draftOf(name), ...change } });
}

export const dropDraft = (name: string) => useDrafts.setState({ [keyOf(name)]: undefined });

/** Starts a newly saved script off with the inputs and folder of the run that it came from. */
export function adoptRun(name: string, { inputs, workspace }: RunDetail) {
  const written = Object.entries(inputs ?? {}).map(([key, value]): [string, InputValue] => [
    key,
    typeof value === "string" ? { text: value, isJson: false } : { text: JSON.stringify(value), isJson: true },
  ]);
  dropDraft(name);
  changeDraft(name, { inputs: Object.fromEntries(written), workspace: workspace ?? undefined });
}
