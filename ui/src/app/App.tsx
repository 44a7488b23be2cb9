import { useState, type ComponentType } from "react";
import { openLink, useDroppedFiles, useEvents } from "@/api";
import { Boundary, DropHint, toast, Toasts } from "@/components";
import { StrayPrompts } from "@/components/Prompt";
import { loadedOnUse } from "@/lib/loadedOnUse";
import { ActionKeys } from "./ActionKeys";
import { useActions } from "./actions";
import { navigate, openScreen, useRoute, type Route } from "./routes";
import { SCREEN_NAMES, SCREENS } from "./screens";
import { Sidebar } from "./Sidebar";
import { setTheme, THEMES, zoomBy } from "./theme";

const Palette = loadedOnUse(() => import("./Palette"));

export function App() {
  const route = useRoute();
  const [paletteOpen, setPaletteOpen] = useState(false);
  const [sidebarOpen, setSidebarOpen] = useState(true);

  useActions("Window", [
    { title: "Commands", keys: ["mod+k", "mod+shift+p"], hidden: true, run: () => setPaletteOpen(true) },
    { title: "Show or hide the sidebar", keys: "mod+b", run: () => setSidebarOpen(!sidebarOpen) },
    { title: "Zoom in", keys: ["mod+equal", "mod+shift+equal"], run: () => zoomBy(1) },
    { title: "Zoom out", keys: "mod+minus", run: () => zoomBy(-1) },
    { title: "Reset the zoom", keys: "mod+0", run: () => zoomBy(0) },
    ...THEMES.map((theme) => ({ title: `Use the ${theme} theme`, run: () => setTheme(theme) })),
  ]);
  useActions("Go to", [
    { title: "New chat", keys: "mod+n", run: () => navigate({ screen: "chat" }) },
    ...SCREEN_NAMES.map((screen) => ({
      title: SCREENS[screen].title,
      keys: SCREENS[screen].keys,
      run: () => openScreen(screen),
    })),
    { title: "Back", keys: ["mod+bracketleft", "alt+left"], run: () => history.back() },
    { title: "Forward", keys: ["mod+bracketright", "alt+right"], run: () => history.forward() },
  ]);

  useEvents((event) => {
    if (event.type !== "signIn" || route.screen === "servers") return;
    const action = { label: "Open the page", run: () => openLink(event.url) };
    toast(`Sign in to “${event.server}” in your browser.`, { tone: "accent", action });
  });

  const View = SCREENS[route.screen].View as ComponentType<Route>;
  return (
    <div className="app">
      {sidebarOpen && <Sidebar route={route} onOpenPalette={() => setPaletteOpen(true)} />}
      <main className="app-main">
        <StrayPrompts leavesInPlace={route.screen === "chat"} />
        <Boundary key={route.screen}>
          <View {...route} />
        </Boundary>
        {route.screen !== "chat" && <DropToRead />}
      </main>
      {paletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
      <ActionKeys />
      <Toasts />
    </div>
  );
}

function DropToRead() {
  const hovering = useDroppedFiles((paths) => navigate({ screen: "results", paths }));
  return hovering && <DropHint>Drop to read fields from these files</DropHint>;
}
