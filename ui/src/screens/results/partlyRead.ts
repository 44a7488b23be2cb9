import type { RunSummary } from "@/api";

/** A batch fails with any one of its files, though the others have their rows. */
export const isPartlyRead = ({ kind, status, tally }: Pick<RunSummary, "kind" | "status" | "tally">) =>
  kind === "batch" && status === "failed" && tally.failed < tally.calls;
