import { useState } from "react";
import { call } from "@/api";
import { navigate } from "@/app/routes";
import { Dialog, Field, Select, toast } from "@/components";

const CHOICES = [
  ...[60, 70, 80, 90].map((percent) => ({ value: String(percent / 100), label: `Those less than ${percent}% sure` })),
  { value: "2", label: "All of them" },
  { value: "0", label: "None: take them out of the queue" },
];

export function QueueAnswers({
  within,
  onClose,
}: {
  within: { run: string } | { collection: string };
  onClose: () => void;
}) {
  const [below, setBelow] = useState("0.8");
  async function queue() {
    const count = await call("queue_answers", { within, below: Number(below) });
    if (count > 0) navigate({ screen: "review", ...within });
    else toast("None of these answers is in the queue.", { tone: "neutral" });
  }
  return (
    <Dialog
      title="Review answers"
      description="A classifier's answers join the queue only when you ask."
      onClose={onClose}
      submit={{ label: "Update the queue", run: queue }}
    >
      <Field label="Answers to review">
        <Select value={below} options={CHOICES} onValue={setBelow} />
      </Field>
    </Dialog>
  );
}
