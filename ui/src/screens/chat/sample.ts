import { call, onEvents, type RunSummary } from "@/api";
import { currentRoute, navigate } from "@/app/routes";
import { toast } from "@/components";
import { plural } from "@/lib/format";

/** Starts the sample script and shows its run. When that ends, its uncertain fields open for review. */
export async function runSample() {
  const started = call("start_sample", {});
  const unfollow = onEvents((batch) => {
    for (const event of batch) if (event.type === "runEnded") void ended(event.run);
  });
  const shown = started.then(({ session, run }) => {
    navigate({ screen: "chat", session, run });
    return run;
  });

  async function ended({ id, status, tally }: RunSummary) {
    if (id !== (await shown.catch(() => undefined))) return;
    unfollow();
    if (status !== "ok") return;
    const open = () => navigate({ screen: tally.doubtful > 0 ? "review" : "results", run: id });
    const route = currentRoute();
    if (route.screen === "chat" && route.run === id) open();
    else
      toast(`The folder is read: ${plural(tally.doubtful, "field")} to review.`, {
        action: { label: "Open", run: open },
      });
  }

  await shown.catch((error: unknown) => {
    unfollow();
    throw error;
  });
}
