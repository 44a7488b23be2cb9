import type { RouteOf } from "@/app/routes";
import { EmptyState, Screen } from "@/components";

export default function ScriptsScreen(route: RouteOf<"scripts">) {
  return (
    <Screen title="Scripts">
      <EmptyState title={route.screen} />
    </Screen>
  );
}
