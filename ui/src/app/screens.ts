import { ChartSpline, Code, ListChecks, MessageSquare, Plug, Settings, Table2, type LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import { loadedOnUse } from "@/lib/loadedOnUse";
import ChatScreen from "@/screens/chat";
import type { RouteOf, Screen } from "./routes";

interface ScreenEntry<Name extends Screen> {
  title: string;
  icon: LucideIcon;
  keys: string;
  View: ComponentType<RouteOf<Name>>;
}

/** In the sidebar's order. Chat comes with the page, and each other screen's code loads when it is first opened. */
export const SCREENS: { [Name in Screen]: ScreenEntry<Name> } = {
  chat: { title: "Chat", icon: MessageSquare, keys: "mod+1", View: ChatScreen },
  results: { title: "Results", icon: Table2, keys: "mod+2", View: loadedOnUse(() => import("@/screens/results")) },
  review: { title: "Review", icon: ListChecks, keys: "mod+3", View: loadedOnUse(() => import("@/screens/review")) },
  scorecard: {
    title: "Scorecard",
    icon: ChartSpline,
    keys: "mod+4",
    View: loadedOnUse(() => import("@/screens/scorecard")),
  },
  scripts: { title: "Scripts", icon: Code, keys: "mod+5", View: loadedOnUse(() => import("@/screens/scripts")) },
  servers: { title: "Servers", icon: Plug, keys: "mod+6", View: loadedOnUse(() => import("@/screens/servers")) },
  settings: {
    title: "Settings",
    icon: Settings,
    keys: "mod+comma",
    View: loadedOnUse(() => import("@/screens/settings")),
  },
};

export const SCREEN_NAMES = Object.keys(SCREENS) as Screen[];
