// Calls made by hand. They go on while another tab or screen is shown, and share one session.
import { create } from "zustand";
import { call, onEvents, type ToolProgress, type TriedTool } from "@/api";

export interface Attempt {
  running?: boolean;
  started?: { session: string; run: string };
  progress?: ToolProgress;
  result?: TriedTool;
  error?: unknown;
}

const SESSION_KEY = "session-for-tries";

/** The latest attempt of each form. */
export const useTries = create<Partial<Record<string, Attempt>>>(() => ({}));

export async function tryTool(form: string, request: { server?: string; tool: string; arguments: string }) {
  const show = (attempt: Attempt) => useTries.setState({ [form]: attempt });
  let stopListening;
  show({ running: true });
  try {
    const session = await call("session_for_tries", { earlier: localStorage.getItem(SESSION_KEY) ?? undefined });
    localStorage.setItem(SESSION_KEY, session);
    stopListening = onEvents((events) => {
      for (const event of events) {
        const tries = useTries.getState();
        const isTaken = (run: string) => Object.values(tries).some((other) => other?.started?.run === run);
        if (event.type === "runStarted" && event.run.session === session && !isTaken(event.run.id)) {
          show({ started: { session, run: event.run.id }, ...tries[form] });
        } else if (event.type === "toolProgress" && event.session === session) {
          show({ ...tries[form], progress: event });
        }
      }
    });
    show({ result: await call("try_tool", { ...request, session }) });
  } catch (error) {
    show({ error });
  } finally {
    stopListening?.();
  }
}
