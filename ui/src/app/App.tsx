import { lazy, Suspense, useState, type ComponentType } from "react";
import { useDroppedFiles } from "@/api";
import { Boundary, DropHint, Toasts } from "@/components";
import { ActionKeys } from "./ActionKeys";
import { useActions } from "./actions";
import { navigate, useRoute, type Route } from "./routes";
import { SCREEN_NAMES, SCREENS } from "./screens";
import { Sidebar } from "./Sidebar";
import { setTheme, THEMES } from "./theme";

const Palette = lazy(() => import("./Palette"));

export function App() {
  const route = useRoute();
  const [paletteOpen, setPaletteOpen] = useState(false);
  const [sidebarOpen, setSidebarOpen] = useState(true);

  useActions("Window", [
    { title: "Commands", keys: ["mod+k", "mod+shift+p"], hidden: true, run: () => setPaletteOpen(true) },
    { title: "Show or hide the sidebar", keys: "mod+b", run: () => setSidebarOpen(!sidebarOpen) },
    ...THEMES.map((theme) => ({ title: `Use the ${theme} theme`, run: () => setTheme(theme) })),
  ]);
  useActions("Go to", [
    ...SCREEN_NAMES.map((screen) => ({
      title: SCREENS[screen].title,
      keys: SCREENS[screen].keys,
      run: () => navigate({ screen }),
    })),
    { title: "Back", keys: "alt+left", run: () => history.back() },
    { title: "Forward", keys: "alt+right", run: () => history.forward() },
  ]);

  const View = SCREENS[route.screen].View as ComponentType<Route>;
  return (
    <div className="app">
      {sidebarOpen && <Sidebar route={route} onOpenPalette={() => setPaletteOpen(true)} />}
      <main className="app-main">
        <Boundary key={route.screen}>
          <View {...route} />
        </Boundary>
        {route.screen !== "chat" && <DropToRead />}
      </main>
      <Suspense>{paletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}</Suspense>
      <ActionKeys />
      <Toasts />
    </div>
  );
}

function DropToRead() {
  const hovering = useDroppedFiles((paths) => navigate({ screen: "results", paths }));
  return hovering && <DropHint>Drop to read fields from these files</DropHint>;
}
