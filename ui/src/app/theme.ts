import { create } from "zustand";
import { persist } from "zustand/middleware";
import { setZoom } from "@/api";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

export const useTheme = create(persist(() => ({ theme: "system" as Theme, zoom: 1 }), { name: "theme" }));

export const setTheme = (theme: Theme) => useTheme.setState({ theme });

/** No steps at all put the zoom back. */
export const zoomBy = (steps: number) =>
  useTheme.setState(({ zoom }) => ({ zoom: steps ? Math.max(0.7, Math.min(2, zoom + steps / 10)) : 1 }));

/** Keeps the zoom, and `data-theme` on the page, which the colour tokens follow. */
export function followTheme() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const { theme, zoom } = useTheme.getState();
    void setZoom(zoom);
    document.documentElement.dataset.theme = theme === "system" ? (systemIsDark.matches ? "dark" : "light") : theme;
  };
  systemIsDark.addEventListener("change", apply);
  useTheme.subscribe(apply);
  apply();
}
