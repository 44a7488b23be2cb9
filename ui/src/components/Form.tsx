import clsx from "clsx";
import { ChevronDown, Search } from "lucide-react";
import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { isComposing, isEnter } from "@/lib/keys";

/** Labels the one control inside it. */
export function Field({
  label,
  hint,
  error,
  children,
}: {
  label: string;
  hint?: ReactNode;
  error?: string | null;
  children: ReactNode;
}) {
  return (
    <div className="field">
      <label>
        <span className="field-label">{label}</span>
        {children}
      </label>
      {error ? (
        <p className="field-error" role="alert">
          {error}
        </p>
      ) : (
        hint && <p className="field-hint">{hint}</p>
      )}
    </div>
  );
}

const NO_CORRECTIONS = { spellCheck: false, autoComplete: "off", autoCorrect: "off", autoCapitalize: "off" };

interface InputProps extends ComponentProps<"input"> {
  onValue?: (value: string) => void;
  onEnter?: () => void;
}

/** The Enter that confirms an input method's word neither calls `onEnter` nor submits a form. */
export function Input({ onValue, onEnter, onKeyDown, className, ...rest }: InputProps) {
  function keyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (isComposing(event)) {
      if (event.key === "Enter") event.preventDefault();
    } else if (onEnter && isEnter(event)) {
      event.preventDefault();
      onEnter();
    } else {
      onKeyDown?.(event);
    }
  }
  return (
    <input
      {...NO_CORRECTIONS}
      onChange={(event) => onValue?.(event.target.value)}
      {...rest}
      className={clsx("input", className)}
      onKeyDown={keyDown}
    />
  );
}

export function SearchInput({ label, className, ...rest }: InputProps & { label: string }) {
  return (
    <span className={clsx("search-input", className)}>
      <Search />
      <Input aria-label={label} placeholder={label} {...rest} />
    </span>
  );
}

export function TextArea({
  onValue,
  className,
  ...rest
}: ComponentProps<"textarea"> & { onValue?: (value: string) => void }) {
  return (
    <textarea
      {...NO_CORRECTIONS}
      rows={4}
      onChange={(event) => onValue?.(event.target.value)}
      {...rest}
      className={clsx("input", className)}
    />
  );
}

export interface Choice<Value extends string> {
  value: Value;
  label: ReactNode;
}

interface SelectProps<Value extends string> extends Omit<ComponentProps<"select">, "value"> {
  value: Value;
  options: readonly (Value | Choice<Value>)[];
  onValue: (value: Value) => void;
}

export function Select<Value extends string>({ options, onValue, className, ...rest }: SelectProps<Value>) {
  return (
    <span className={clsx("select", className)}>
      <select {...rest} className="input" onChange={(event) => onValue(event.target.value as Value)}>
        {options.map((option) => {
          const { value, label } = typeof option === "string" ? { value: option, label: option } : option;
          return (
            <option key={value} value={value}>
              {label}
            </option>
          );
        })}
      </select>
      <ChevronDown />
    </span>
  );
}

interface ToggleProps extends Omit<ComponentProps<"input">, "children"> {
  checked: boolean;
  onValue: (checked: boolean) => void;
  children?: ReactNode;
}

export function Checkbox({ onValue, children, ...rest }: ToggleProps) {
  return (
    <label className="toggle">
      <input type="checkbox" {...rest} onChange={(event) => onValue(event.target.checked)} />
      {children}
    </label>
  );
}

/** A checkbox that takes effect at once. */
export const Switch = (props: ToggleProps) => <Checkbox role="switch" {...props} />;
