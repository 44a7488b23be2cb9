import type { RouteOf } from "@/app/routes";
import { EmptyState, Screen } from "@/components";

export default function SettingsScreen(route: RouteOf<"settings">) {
  return (
    <Screen title="Settings">
      <EmptyState title={route.screen} />
    </Screen>
  );
}
