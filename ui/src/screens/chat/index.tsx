import type { RouteOf } from "@/app/routes";
import { EmptyState, Screen } from "@/components";

export default function ChatScreen(route: RouteOf<"chat">) {
  return (
    <Screen title="Chat">
      <EmptyState title={route.screen} />
    </Screen>
  );
}
