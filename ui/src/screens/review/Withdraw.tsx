import { ListX } from "lucide-react";
import { call, type QueueFilter } from "@/api";
import { IconButton, toast } from "@/components";
import { plural } from "@/lib/format";

/** Takes a run's open fields, or the spot checks, out of the queue with no review. */
export function Withdraw({ filter, onDone }: { filter: QueueFilter; onDone: () => unknown }) {
  if (!filter.run && filter.doubt !== "spot_check") return null;
  async function withdraw() {
    const fields = await call("withdraw_fields", { filter });
    await onDone();
    toast(`Withdrew ${plural(fields.length, "field")}.`, {
      action: { label: "Undo", run: () => call("restore_fields", { fields }) },
    });
  }
  return <IconButton icon={ListX} label="Withdraw these from the queue" onClick={withdraw} />;
}
