import { Brain, Check, createLucideIcon } from "lucide-react";
import { useQuery, type Effort } from "@/api";
import { useActions } from "@/app/actions";
import { Button, Menu } from "@/components";

const NAMES: Record<Effort, string> = {
  off: "Off",
  minimal: "Minimal",
  low: "Low",
  medium: "Medium",
  high: "High",
  xhigh: "Extra high",
  max: "Maximum",
};

const Blank = createLucideIcon("blank", []);

const nameOf = (effort?: Effort) => (effort ? NAMES[effort] : "Default");

interface EffortPickerProps {
  model?: string;
  value?: Effort;
  onValue: (effort?: Effort) => unknown;
}

/** Shows the effort that the model will get, and nothing for a model that takes none. */
export function EffortPicker({ model, value, onValue }: EffortPickerProps) {
  const choices = useQuery("effort_choices", model ? { model, wanted: value } : undefined, {
    on: ["settings"],
    keepPrevious: true,
  }).data;
  const used = choices?.used ?? undefined;
  const efforts = model && choices?.offered.length ? [undefined, ...choices.offered] : [];
  const items = efforts.map((effort) => ({
    title: nameOf(effort),
    icon: effort === used ? Check : Blank,
    run: () => onValue(effort),
  }));
  useActions(
    "Reasoning",
    items.map(({ title, run }) => ({ title: `Reasoning effort: ${title}`, run })),
  );
  if (items.length === 0) return null;
  return (
    <Menu items={items}>
      <Button
        size="small"
        variant="ghost"
        icon={Brain}
        title="Reasoning effort"
        aria-label={`Reasoning effort: ${nameOf(used)}`}
      >
        {used && nameOf(used)}
      </Button>
    </Menu>
  );
}
