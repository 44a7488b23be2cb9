import { useQuery } from "@/api";
import { Badge } from "@/components";
import { formatCount } from "@/lib/format";

/** How many fields wait for review, in all sessions. */
export function OpenCount() {
  const count = useQuery("review_count", { filter: {} }, { on: ["reviews", "sessions"] }).data;
  if (!count) return null;
  return (
    <Badge tone="warning">
      {formatCount(count)}
      <span className="visually-hidden"> open</span>
    </Badge>
  );
}
