import type { RouteOf } from "@/app/routes";
import { EmptyState, Screen } from "@/components";

export default function ScorecardScreen(route: RouteOf<"scorecard">) {
  return (
    <Screen title="Scorecard">
      <EmptyState title={route.screen} />
    </Screen>
  );
}
