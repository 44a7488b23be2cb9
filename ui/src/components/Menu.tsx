import { Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement } from "react";
import type { Action } from "@/app/actions";
import { IconButton } from "./Button";
import { Keys } from "./Indicators";
import { attempt } from "./Toasts";

/** An action, so that one list can serve a menu and `useActions`. */
export type MenuItem = Action & { icon?: LucideIcon; danger?: boolean };

/** `children` is the button that opens it: by default, an ellipsis named `label`. */
export function Menu({
  label = "More",
  items,
  children,
}: {
  label?: string;
  items: MenuItem[];
  children?: ReactElement;
}) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children ?? <IconButton icon={Ellipsis} label={label} />}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="popover" align="end" sideOffset={4} collisionPadding={8}>
          {items.map(({ title, icon: Icon, keys, danger, enabled, run }) => (
            <DropdownMenu.Item
              key={title}
              className="menu-item"
              data-tone={danger ? "danger" : undefined}
              disabled={enabled === false}
              onSelect={() => void attempt(run)}
            >
              {Icon && <Icon />}
              <span className="grow">{title}</span>
              {keys && <Keys keys={keys} />}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
