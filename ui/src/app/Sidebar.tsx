import { Command, Monitor, Moon, Sun } from "lucide-react";
import { IconButton } from "@/components";
import { keyLabel } from "@/lib/keys";
import { SessionList } from "@/screens/chat/SessionList";
import { OpenCount } from "@/screens/review/OpenCount";
import { Logo } from "./Logo";
import { openScreen, type Route } from "./routes";
import { SCREEN_NAMES, SCREENS } from "./screens";
import { setTheme, useTheme } from "./theme";

const THEME_SWITCH = {
  system: { icon: Monitor, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;

export function Sidebar({ route, onOpenPalette }: { route: Route; onOpenPalette: () => void }) {
  const theme = useTheme((state) => state.theme);
  const { icon, next } = THEME_SWITCH[theme];
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="sidebar-head">
        <Logo size={20} />
        <span className="grow">Readback</span>
        <IconButton icon={icon} label={`Theme: ${theme}`} onClick={() => setTheme(next)} />
        <IconButton icon={Command} label="Commands" keys="mod+k" onClick={onOpenPalette} />
      </div>
      <div className="sidebar-screens">
        {SCREEN_NAMES.map((screen) => {
          const { title, icon: Icon, keys } = SCREENS[screen];
          return (
            <button
              key={screen}
              className="list-row"
              title={keyLabel(keys).join(" ")}
              aria-current={route.screen === screen ? "page" : undefined}
              onClick={() => openScreen(screen)}
            >
              <Icon />
              <span className="grow">{title}</span>
              {screen === "review" && <OpenCount />}
            </button>
          );
        })}
      </div>
      <SessionList current={route.screen === "chat" ? route.session : undefined} />
    </nav>
  );
}
