// The one list of things that a user can do just now. It feeds both the command palette and the keys.
import { useEffect, useEffectEvent, useId } from "react";
import { create } from "zustand";

export interface Action {
  title: string;
  /** Such as `a`, `mod+enter` or `shift+slash`; a list gives alternatives. `mod` is ⌘ or Ctrl. */
  keys?: string | string[];
  /** A promise that rejects is shown as a toast. */
  run: () => unknown;
  enabled?: boolean;
  /** Its keys work while typing, too. That is the default for keys with `mod`. */
  whileTyping?: boolean;
  /** A key that is held down runs it only once. */
  oncePerPress?: boolean;
  /** Has a key but no row in the palette. */
  hidden?: boolean;
  /** It answers a question, so the palette never offers it first unless its title is being typed. */
  deliberate?: boolean;
}

export interface ActionGroup {
  id: string;
  name: string;
  actions: Action[];
}

export const useActionGroups = create<{ groups: ActionGroup[] }>(() => ({ groups: [] }));

/** Offers actions while the component is mounted. The list needs no memo. */
export function useActions(name: string, actions: Action[]) {
  const id = useId();
  const runLatest = useEffectEvent((index: number) => actions[index]?.run());
  const description = JSON.stringify(actions);
  useEffect(() => {
    const offered = (JSON.parse(description) as Action[])
      .map((action, index) => ({ ...action, run: () => runLatest(index) }))
      .filter((action) => action.enabled !== false);
    useActionGroups.setState(({ groups }) => ({ groups: [{ id, name, actions: offered }, ...groups] }));
    return () => useActionGroups.setState(({ groups }) => ({ groups: groups.filter((group) => group.id !== id) }));
  }, [id, name, description]);
}
