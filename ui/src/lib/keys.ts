interface KeyPress {
  key: string;
  keyCode: number;
  isComposing?: boolean;
  nativeEvent?: { isComposing: boolean };
}

/** WebKit ends a composition before the Enter that confirmed it arrives; only key code 229 gives that Enter away. */
export const isComposing = (event: KeyPress) => (event.nativeEvent ?? event).isComposing || event.keyCode === 229;

/** An Enter that is not confirming an input method's word. */
export const isEnter = (event: KeyPress) => event.key === "Enter" && !isComposing(event);

const MAC_LABELS: Record<string, string> = { mod: "⌘", alt: "⌥", shift: "⇧", enter: "↩" };
const LABELS: Record<string, string> = {
  mod: "Ctrl",
  escape: "Esc",
  comma: ",",
  equal: "+",
  minus: "−",
  period: ".",
  slash: "/",
  bracketleft: "[",
  bracketright: "]",
  left: "←",
  right: "→",
  up: "↑",
  down: "↓",
  pageup: "Page Up",
  pagedown: "Page Down",
};

/** The caps to show for keys such as `mod+enter`. */
export function keyLabel(keys: string, isMac = navigator.userAgent.includes("Mac OS")): string[] {
  return keys
    .split("+")
    .map((key) => (isMac && MAC_LABELS[key]) || LABELS[key] || key.charAt(0).toUpperCase() + key.slice(1));
}
