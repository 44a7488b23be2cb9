import { EmptyState } from "@/components";

export function Inspector({ run, call }: { run: string; call?: number }) {
  return <EmptyState title={`${run} ${call ?? ""}`} />;
}
