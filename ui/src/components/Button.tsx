import clsx from "clsx";
import { Check, Copy, type LucideIcon } from "lucide-react";
import { useState, type ComponentProps, type MouseEvent } from "react";
import { keyLabel } from "@/lib/keys";
import { Keys, Spinner } from "./Indicators";
import { attempt } from "./Toasts";

interface ButtonProps extends Omit<ComponentProps<"button">, "onClick"> {
  variant?: "default" | "primary" | "ghost" | "danger";
  size?: "small" | "medium" | "large";
  icon?: LucideIcon;
  /** A hint only: `useActions` binds keys. */
  keys?: string;
  busy?: boolean;
  /** While a returned promise is pending the button is busy, and a rejection is shown as a toast. */
  onClick?: (event: MouseEvent<HTMLButtonElement>) => unknown;
}

export function Button({ variant, size, icon: Icon, keys, busy, onClick, className, children, ...rest }: ButtonProps) {
  const [pending, setPending] = useState(false);
  const working = busy || pending;

  function click(event: MouseEvent<HTMLButtonElement>) {
    if (working) return event.preventDefault();
    const result = onClick?.(event);
    if (!(result instanceof Promise)) return;
    setPending(true);
    void attempt(() => result).then(() => setPending(false));
  }

  return (
    <button
      type="button"
      {...rest}
      className={clsx("button", className)}
      data-variant={variant}
      data-size={size}
      aria-busy={working || undefined}
      onClick={click}
    >
      {working ? <Spinner /> : Icon && <Icon />}
      {children}
      {keys && <Keys keys={keys} />}
    </button>
  );
}

export function IconButton({ label, keys, className, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  const title = keys ? `${label} (${keyLabel(keys).join(" ")})` : label;
  return (
    <Button variant="ghost" {...rest} className={clsx("icon-button", className)} aria-label={label} title={title} />
  );
}

export function CopyButton({ text, label = "Copy" }: { text: string | (() => string); label?: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(typeof text === "string" ? text : text());
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return <IconButton size="small" icon={copied ? Check : Copy} label={copied ? "Copied" : label} onClick={copy} />;
}
