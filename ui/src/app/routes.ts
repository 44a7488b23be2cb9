// Where the user is. The route lives in the address's fragment, so Back and Forward work.
import { useMemo, useSyncExternalStore } from "react";
import type { Doubt } from "@/api";

export type Route =
  | { screen: "chat"; session?: string; run?: string; call?: number; message?: string }
  /** `paths` are files or folders that the user wants read. */
  | { screen: "results"; collection?: string; run?: string; paths?: string[] }
  /** `field` is the id of the field to show. The others filter the queue. */
  | { screen: "review"; field?: string; collection?: string; run?: string; name?: string; doubt?: Doubt }
  | { screen: "scorecard" }
  | { screen: "scripts"; name?: string; run?: string }
  | { screen: "servers"; name?: string }
  | { screen: "settings"; section?: string };

export type Screen = Route["screen"];
export type RouteOf<Name extends Screen> = Extract<Route, { screen: Name }>;

export function navigate(route: Route, { replace = false } = {}) {
  const fragment = `#${encodeURIComponent(JSON.stringify(route))}`;
  if (fragment === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", fragment);
  window.dispatchEvent(new HashChangeEvent("hashchange"));
}

export const currentRoute = (fragment = location.hash.slice(1)): Route =>
  fragment ? (JSON.parse(decodeURIComponent(fragment)) as Route) : { screen: "chat" };

let lastSession: string | undefined;
window.addEventListener("hashchange", () => {
  const route = currentRoute();
  if (route.screen === "chat") lastSession = route.session;
});

/** From another screen, Chat opens on the session that it last showed. */
export function openScreen(screen: Screen) {
  const returnsToChat = screen === "chat" && currentRoute().screen !== "chat";
  navigate(returnsToChat ? { screen, session: lastSession } : { screen });
}

function subscribe(onChange: () => void) {
  window.addEventListener("hashchange", onChange);
  return () => window.removeEventListener("hashchange", onChange);
}

export function useRoute(): Route {
  const fragment = useSyncExternalStore(subscribe, () => location.hash.slice(1));
  return useMemo(() => currentRoute(fragment), [fragment]);
}
