import { useQuery, type Learned } from "@/api";
import { navigate } from "@/app/routes";
import { shortTitle } from "./values";

/** Names the review that taught a value, and leads to it. */
export function LearnedFrom({ learned: { review } }: { learned: Learned }) {
  const teacher = useQuery("review_entry", { field: review }).data;
  return (
    <p className="small muted truncate">
      Learned from {teacher ? "your review of " : "an earlier review"}
      {teacher && (
        <button type="button" className="settled-link" onClick={() => navigate({ screen: "review", field: review })}>
          {shortTitle(teacher.title)}
        </button>
      )}
    </p>
  );
}
