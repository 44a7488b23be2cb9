import { X } from "lucide-react";
import { create } from "zustand";
import { asApiError } from "@/api";
import { Button, IconButton } from "./Button";
import type { Tone } from "./Indicators";
import { Notice } from "./States";

interface Toast {
  message: string;
  tone?: Tone;
  action?: { label: string; run: () => unknown };
}

const SHOWN_MS = 5000;
const MAX_SHOWN = 3;

const useToasts = create<{ shown: Toast[] }>(() => ({ shown: [] }));

const dismiss = (gone: Toast) => useToasts.setState(({ shown }) => ({ shown: shown.filter((one) => one !== gone) }));

/** An error stays until it is dismissed; other toasts leave by themselves. */
export function toast(message: string, options: Omit<Toast, "message"> = {}) {
  const added = { message, ...options };
  useToasts.setState(({ shown }) => ({
    shown: [...shown.filter((one) => one.message !== message), added].slice(-MAX_SHOWN),
  }));
  if (added.tone !== "danger") setTimeout(() => dismiss(added), SHOWN_MS);
}

/** Runs `work`, and shows its failure as a toast. Resolves to its result, or to `undefined` if it failed. */
export async function attempt<Value>(work: () => Value): Promise<Awaited<Value> | undefined> {
  try {
    return await work();
  } catch (thrown) {
    const error = asApiError(thrown);
    if (error.code !== "cancelled") toast(error.message, { tone: "danger" });
    return undefined;
  }
}

export function Toasts() {
  const shown = useToasts((state) => state.shown);
  return (
    <section className="toasts" aria-label="Notifications">
      {shown.map((one) => (
        <Notice
          key={one.message}
          tone={one.tone ?? "success"}
          actions={
            <>
              {one.action && (
                <Button size="small" onClick={() => attempt(() => one.action?.run()).then(() => dismiss(one))}>
                  {one.action.label}
                </Button>
              )}
              <IconButton size="small" icon={X} label="Dismiss" onClick={() => dismiss(one)} />
            </>
          }
        >
          {one.message}
        </Notice>
      ))}
    </section>
  );
}
