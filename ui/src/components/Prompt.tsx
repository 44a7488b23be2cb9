// Questions that wait for the person. Each is shown in one place: the view that it belongs to, else a corner.
import { useEffect, useId } from "react";
import { create } from "zustand";
import { useQuery, type Event, type Prompt } from "@/api";
import { loadedOnUse } from "@/lib/loadedOnUse";
import { Boundary } from "./States";

const PromptCard = loadedOnUse(() => import("./PromptCard"));

interface Scope {
  session?: string;
  run?: string;
}

/** The mounted `Prompts`. Those for a whole session come first, and so win over one for a run. */
const usePlaces = create<{ places: (Scope & { id: string })[] }>(() => ({ places: [] }));

const covers = ({ session, run }: Scope, prompt: Prompt) =>
  (session === undefined || session === prompt.session) && (run === undefined || run === prompt.run);

const opensOrCloses = (event: Event) => event.type === "promptOpened" || event.type === "promptClosed";

/** The oldest first. */
export const useOpenPrompts = () => useQuery("open_prompts", {}, { on: [opensOrCloses] }).data ?? [];

/** The open questions of a session or a run, one at a time. With none open it draws nothing. */
export function Prompts({ session, run }: Scope) {
  const id = useId();
  useEffect(() => {
    const place = { id, session, run };
    usePlaces.setState(({ places }) => ({ places: run === undefined ? [place, ...places] : [...places, place] }));
    return () => usePlaces.setState(({ places }) => ({ places: places.filter((other) => other !== place) }));
  }, [id, session, run]);
  const { places } = usePlaces();
  const mine = useOpenPrompts().filter((prompt) => places.find((place) => covers(place, prompt))?.id === id);
  return <Queue prompts={mine} />;
}

/** The questions that no view shows. `except` leaves out those that are pointed to in some other way. */
export function StrayPrompts({ except }: { except: (prompt: Prompt) => boolean }) {
  const { places } = usePlaces();
  const open = useOpenPrompts();
  const isPlaced = (prompt: Prompt) => places.some((place) => covers(place, prompt));
  return (
    <div className="stray-prompts">
      <Queue prompts={open.filter((prompt) => !isPlaced(prompt) && !except(prompt))} hasKeys={!open.some(isPlaced)} />
    </div>
  );
}

function Queue({ prompts: [first, ...rest], hasKeys = true }: { prompts: Prompt[]; hasKeys?: boolean }) {
  return (
    first && (
      <Boundary key={first.id}>
        <PromptCard prompt={first} waiting={rest.length} hasKeys={hasKeys} />
      </Boundary>
    )
  );
}
