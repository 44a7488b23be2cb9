import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { keyLabel } from "@/lib/keys";

/** `warning` is the amber of an uncertain value. */
export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

export function Badge({
  tone,
  icon: Icon,
  children,
  ...rest
}: ComponentProps<"span"> & { tone?: Tone; icon?: LucideIcon }) {
  return (
    <span className="badge" data-tone={tone} {...rest}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

/** Shows keys such as `mod+enter`; of a list, the first. */
export function Keys({ keys }: { keys: string | string[] }) {
  return (
    <span className="keys" aria-hidden>
      {keyLabel([keys].flat()[0] ?? "").map((cap) => (
        <kbd key={cap}>{cap}</kbd>
      ))}
    </span>
  );
}

export const Spinner = () => <LoaderCircle className="spinner" />;

/** A bar for progress or a probability. `value` is from 0 to 1. */
export function Progress({ value, label, tone }: { value: number; label: string; tone?: Tone }) {
  const percent = Math.max(0, Math.min(100, value * 100 || 0));
  return (
    <span
      className="progress"
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.round(percent)}
      data-tone={tone}
    >
      <span style={{ width: `${percent}%` }} />
    </span>
  );
}
