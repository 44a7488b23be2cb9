import { Command } from "cmdk";
import { Dialog } from "radix-ui";
import { useRef, useState } from "react";
import { attempt, Keys } from "@/components";
import { useActionGroups, type Action } from "./actions";
import { matching } from "./matching";

export default function Palette({ onClose }: { onClose: () => void }) {
  const groups = useActionGroups((state) => state.groups);
  const [search, setSearch] = useState("");
  const opener = useRef(document.activeElement);
  const chosen = useRef<Action>(null);

  // The action runs once focus is back, so that it may move focus itself.
  function afterClose(event: Event) {
    event.preventDefault();
    if (opener.current instanceof HTMLElement) opener.current.focus();
    if (chosen.current) void attempt(chosen.current.run);
  }

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content className="dialog palette" aria-describedby={undefined} onCloseAutoFocus={afterClose}>
          <Dialog.Title className="visually-hidden">Commands</Dialog.Title>
          <Command label="Commands" shouldFilter={false} loop vimBindings={false}>
            <Command.Input placeholder="Type a command…" value={search} onValueChange={setSearch} />
            <Command.List>
              <Command.Empty>No command matches.</Command.Empty>
              {matching(groups, search).map(({ id, name, actions }) => (
                <Command.Group key={id} heading={name} value={id}>
                  {actions.map((action) => (
                    <Command.Item
                      key={action.title}
                      className="menu-item"
                      value={`${action.title} ${id}`}
                      onSelect={() => {
                        chosen.current = action;
                        onClose();
                      }}
                    >
                      <span className="grow truncate">{action.title}</span>
                      {action.keys && <Keys keys={action.keys} />}
                    </Command.Item>
                  ))}
                </Command.Group>
              ))}
            </Command.List>
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
