import { CircleCheck, CircleDashed, CircleOff, CircleX, KeyRound, Loader, Unplug, type LucideIcon } from "lucide-react";
import type { Exposure, SecretKept, ServerState } from "@/api";
import { toast, type Choice, type Tone } from "@/components";

export const STATES: Record<ServerState, { label: string; tone: Tone; icon: LucideIcon }> = {
  disabled: { label: "Disabled", tone: "neutral", icon: CircleOff },
  idle: { label: "Not started", tone: "neutral", icon: CircleDashed },
  connecting: { label: "Connecting…", tone: "accent", icon: Loader },
  connected: { label: "Connected", tone: "success", icon: CircleCheck },
  "needs-sign-in": { label: "Needs sign-in", tone: "warning", icon: KeyRound },
  disconnected: { label: "Disconnected", tone: "warning", icon: Unplug },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
};

export const EXPOSURES: Choice<Exposure>[] = [
  { value: "codemode", label: "Scripts only" },
  { value: "direct", label: "Direct" },
  { value: "hidden", label: "Hidden" },
];

export function warnIfFleeting(secrets: (SecretKept | null)[]) {
  if (!secrets.includes("untilExit")) return;
  const advice = "Start a keychain and enter them again, or use a ${VAR}.";
  toast(`There is no keychain, so the secrets are held only until Readback closes. ${advice}`, { tone: "danger" });
}
