import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import "./styles/shell.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { connect, followDownloads, followEvents } from "@/api";
import { App } from "@/app/App";
import { followTheme } from "@/app/theme";
import { ErrorState } from "@/components";

followTheme();
followEvents();
followDownloads();
// The web view's own menu is of use only on text and images. Elsewhere it offers Back and Reload.
window.addEventListener("contextmenu", (event) => {
  const hasUse = (event.target as Element).closest("input, textarea, [contenteditable=true], img");
  if (!hasUse && getSelection()?.isCollapsed) event.preventDefault();
});

const root = createRoot(document.getElementById("root") as HTMLElement);
root.render(
  <StrictMode>
    <App />
  </StrictMode>,
);
connect().then(
  () => requestAnimationFrame(() => performance.mark("usable")),
  (error: unknown) =>
    root.render(
      <main className="app">
        <ErrorState title="Readback could not start" error={error} onRetry={() => location.reload()} />
      </main>,
    ),
);
