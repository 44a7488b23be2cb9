import type { RouteOf } from "@/app/routes";
import { EmptyState, Screen } from "@/components";

export default function ResultsScreen(route: RouteOf<"results">) {
  return (
    <Screen title="Results">
      <EmptyState title={route.screen} />
    </Screen>
  );
}
