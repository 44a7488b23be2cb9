import { useLayoutEffect, useRef, type ComponentProps } from "react";
import { isComposing, isEnter } from "@/lib/keys";

interface MessageInputProps extends ComponentProps<"textarea"> {
  label: string;
  value: string;
  onValue: (text: string) => void;
  onSend: () => unknown;
}

/** It takes the focus and grows with its text. Enter sends, unless `onKeyDown` had a use for it. */
export function MessageInput({ label, value, onValue, onSend, onKeyDown, ...rest }: MessageInputProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const { style, parentElement } = field.current as HTMLTextAreaElement & { parentElement: HTMLElement };
    // The frame keeps its size while the text is measured, or the conversation above would jump.
    parentElement.style.minHeight = `${parentElement.offsetHeight}px`;
    style.height = "0";
    style.height = `${field.current?.scrollHeight}px`;
    parentElement.style.minHeight = "";
  }, [value]);
  useLayoutEffect(() => {
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, []);
  return (
    <textarea
      {...rest}
      ref={field}
      className="message-input"
      aria-label={label}
      value={value}
      onChange={(event) => onValue(event.target.value)}
      onKeyDown={(event) => {
        if (isComposing(event)) return;
        onKeyDown?.(event);
        if (event.defaultPrevented || !isEnter(event) || event.shiftKey) return;
        event.preventDefault();
        onSend();
      }}
    />
  );
}
