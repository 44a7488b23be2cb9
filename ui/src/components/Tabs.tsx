import { Tabs as Radix, ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";
import type { Choice } from "./Form";

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly Choice<Value>[];
  onValue: (value: Value) => void;
}

/** A row of tabs over `children`, the chosen tab's content, which fills the space left. */
export function Tabs<Value extends string>({
  label,
  value,
  options,
  onValue,
  actions,
  children,
}: ChoiceProps<Value> & { actions?: ReactNode; children: ReactNode }) {
  return (
    <Radix.Root className="fill" value={value} onValueChange={(chosen) => onValue(chosen as Value)}>
      <div className="tabs">
        <Radix.List aria-label={label}>
          {options.map((option) => (
            <Radix.Trigger key={option.value} value={option.value}>
              {option.label}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {actions}
      </div>
      <Radix.Content className="fill" value={value} tabIndex={-1}>
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}

/** A few choices side by side, one of them on. */
export function Segmented<Value extends string>({ label, value, options, onValue }: ChoiceProps<Value>) {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      value={value}
      onValueChange={(chosen) => chosen && onValue(chosen as Value)}
    >
      {options.map((option) => (
        <ToggleGroup.Item key={option.value} value={option.value}>
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
