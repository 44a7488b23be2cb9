import { call, type CollectionSummary, type Event } from "@/api";
import { formatCount, plural } from "@/lib/format";

/** A failure shows on the collection itself, which keeps it. */
export const startUpdate = (name: string) => void call("update_collection", { name, again: false }).catch(() => {});

/** A query's trigger: any news of a run in this session. */
export const newsIn = (session: string) => (event: Event) =>
  (event.type === "runProgress" && event.session === session) ||
  (event.type === "runEnded" && event.run.session === session);

/** Such as `120 rows · 2 unreadable · 1 removed`. */
export function describeRows({ rows, unreadable, removed }: CollectionSummary): string {
  const parts = [
    plural(rows, "row"),
    unreadable > 0 && `${formatCount(unreadable)} unreadable`,
    removed > 0 && `${formatCount(removed)} removed`,
  ];
  return parts.filter(Boolean).join(" · ");
}
