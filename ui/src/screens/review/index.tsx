import type { RouteOf } from "@/app/routes";
import { EmptyState, Screen } from "@/components";

export default function ReviewScreen(route: RouteOf<"review">) {
  return (
    <Screen title="Review">
      <EmptyState title={route.screen} />
    </Screen>
  );
}
