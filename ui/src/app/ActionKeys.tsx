import { useHotkeys } from "react-hotkeys-hook";
import { attempt } from "@/components";
import { isComposing } from "@/lib/keys";
import { useActionGroups, type Action } from "./actions";

/** Binds the keys of every offered action. */
export function ActionKeys() {
  const groups = useActionGroups((state) => state.groups);
  return groups.flatMap(({ id, actions }) =>
    actions.flatMap((action) =>
      [action.keys ?? []]
        .flat()
        .map((keys) => <Binding key={`${id} ${action.title} ${keys}`} keys={keys} action={action} />),
    ),
  );
}

function Binding({ keys, action }: { keys: string; action: Action }) {
  const whileTyping = action.whileTyping ?? keys.includes("mod+");
  useHotkeys(keys, () => void attempt(action.run), {
    preventDefault: true,
    // A text box that is neither an input nor editable content only shows text.
    enableOnFormTags: whileTyping || ["option", "radio", "textbox"],
    enableOnContentEditable: whileTyping,
    ignoreEventWhen: (event) => belongsElsewhere(event) || (event.repeat && action.oncePerPress === true),
  });
  return null;
}

/** A key is not ours if an input method, an open overlay or the focused control has a use for it. Nor is a held Enter. */
function belongsElsewhere(event: KeyboardEvent) {
  const activates = (event.key === "Enter" || event.key === " ") && !event.ctrlKey && !event.metaKey;
  return (
    event.defaultPrevented ||
    isComposing(event) ||
    (event.repeat && event.key === "Enter") ||
    document.querySelector("[role=dialog], [role=menu]") !== null ||
    (activates && event.target instanceof Element && event.target.matches("button, a, summary"))
  );
}
