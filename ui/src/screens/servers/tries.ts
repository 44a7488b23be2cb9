// Calls made by hand. They go on while another tab or screen is shown, and share one session.
import { create } from "zustand";
import { call, onEvents, type ToolProgress, type TriedTool } from "@/api";

export interface Attempt {
  running?: boolean;
  server?: string;
  started?: { session: string; run: string };
  progress?: ToolProgress;
  result?: TriedTool;
  error?: unknown;
}

const SESSION_KEY = "session-for-tries";

/** The latest attempt of each form. */
export const useTries = create<Partial<Record<string, Attempt>>>(() => ({}));

interface Request {
  server?: string;
  tool: string;
  arguments: string;
}

/** `id` is the tool's name in scripts, which its run has as a title. */
export async function tryTool(form: string, id: string, request: Request) {
  const show = (attempt: Attempt) => useTries.setState({ [form]: attempt });
  let stopListening;
  show({ running: true, server: request.server });
  try {
    const session = await call("session_for_tries", { earlier: localStorage.getItem(SESSION_KEY) ?? undefined });
    localStorage.setItem(SESSION_KEY, session);
    stopListening = onEvents((events) => {
      for (const event of events) {
        const tries = useTries.getState();
        const mine = tries[form];
        const others = Object.values(tries).filter((other) => other?.running && other !== mine);
        if (event.type === "runStarted" && event.run.session === session && event.run.title === id) {
          const isTaken = others.some((other) => other?.started?.run === event.run.id);
          if (!isTaken) show({ started: { session, run: event.run.id }, ...mine });
        } else if (event.type === "toolProgress" && event.session === session && event.server === request.server) {
          // Progress names its server, but not its call.
          const isShared = others.some((other) => other?.server === event.server);
          show({ ...mine, progress: isShared ? undefined : event });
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
