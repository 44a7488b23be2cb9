// Which actions the palette shows for what is typed, the likeliest first.
import type { Action, ActionGroup } from "./actions";

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Lower is better, and -1 is no match. Each typed word must be the start of a word. */
function rank({ title, hidden, deliberate }: Action, group: string, typed: string[]) {
  if (hidden) return -1;
  if (typed.length === 0) return deliberate ? 1 : 0;
  const words = wordsOf(title);
  const areIn = (words: string[]) => typed.every((start) => words.some((word) => word.startsWith(start)));
  if (deliberate && !words[0]?.startsWith(typed[0] ?? "")) return -1;
  const leads = typed.every((start, place) => words[place]?.startsWith(start));
  return [leads, areIn(words), areIn([...words, ...wordsOf(group)])].indexOf(true);
}

export function matching(groups: ActionGroup[], search: string): ActionGroup[] {
  const typed = wordsOf(search);
  const ranked = groups.map((group) => {
    const matches = group.actions
      .map((action) => ({ action, rank: rank(action, group.name, typed) }))
      .filter(({ rank }) => rank >= 0)
      .toSorted((one, other) => one.rank - other.rank);
    return { group: { ...group, actions: matches.map(({ action }) => action) }, best: matches[0]?.rank ?? -1 };
  });
  return ranked
    .filter(({ best }) => best >= 0)
    .toSorted((one, other) => one.best - other.best)
    .map(({ group }) => group);
}
