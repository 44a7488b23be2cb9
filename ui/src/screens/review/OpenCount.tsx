import { useQuery, type Trigger } from "@/api";
import { Badge } from "@/components";
import { formatCount } from "@/lib/format";
import "./runs.css";

/** The queue changes with a review, with a session's deletion, and while a run finds doubtful fields. */
export const ON_QUEUE: { on: Trigger[] } = {
  on: ["reviews", "sessions", (event) => event.type === "runProgress" && event.tally.doubtful > 0],
};

/** How many fields wait for review, in all sessions. */
export function OpenCount() {
  const count = useQuery("review_count", { filter: {} }, ON_QUEUE).data;
  if (!count) return null;
  return (
    <span className="open-count">
      <Badge tone="warning">
        {formatCount(count)}
        <span className="visually-hidden"> open</span>
      </Badge>
    </span>
  );
}
