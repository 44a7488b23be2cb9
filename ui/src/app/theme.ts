import { create } from "zustand";
import { persist } from "zustand/middleware";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

export const useTheme = create(persist(() => ({ theme: "system" as Theme }), { name: "theme" }));

export const setTheme = (theme: Theme) => useTheme.setState({ theme });

/** Keeps `data-theme` on the page, which the colour tokens follow. */
export function followTheme() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const { theme } = useTheme.getState();
    document.documentElement.dataset.theme = theme === "system" ? (systemIsDark.matches ? "dark" : "light") : theme;
  };
  systemIsDark.addEventListener("change", apply);
  useTheme.subscribe(apply);
  apply();
}
