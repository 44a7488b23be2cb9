import { Channel, invoke } from "@tauri-apps/api/core";
import { useEffect, useEffectEvent } from "react";
import type { Event } from "./bindings";

const listeners = new Set<(batch: Event[]) => void>();

/** Starts the flow of events. It rejects if the workbench cannot open. */
export function connect(): Promise<void> {
  const batches = new Channel<Event[]>((batch) => listeners.forEach((listener) => listener(batch)));
  return invoke("subscribe", { batches });
}

/** Listens until the returned function is called. */
export function onEvents(listener: (batch: Event[]) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Calls `handler` with each event while the component is mounted. */
export function useEvents(handler: (event: Event) => void) {
  const handle = useEffectEvent(handler);
  useEffect(() => onEvents((batch) => batch.forEach((event) => handle(event))), []);
}
