import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import "./styles/shell.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { connect, followEvents } from "@/api";
import { App } from "@/app/App";
import { followTheme } from "@/app/theme";
import { ErrorState } from "@/components";

followTheme();
followEvents();

const root = createRoot(document.getElementById("root") as HTMLElement);
root.render(
  <StrictMode>
    <App />
  </StrictMode>,
);
connect().catch((error: unknown) =>
  root.render(
    <main className="app">
      <ErrorState title="Readback could not start" error={error} onRetry={() => location.reload()} />
    </main>,
  ),
);
