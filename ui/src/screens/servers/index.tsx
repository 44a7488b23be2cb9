import type { RouteOf } from "@/app/routes";
import { EmptyState, Screen } from "@/components";

export default function ServersScreen(route: RouteOf<"servers">) {
  return (
    <Screen title="Servers">
      <EmptyState title={route.screen} />
    </Screen>
  );
}
