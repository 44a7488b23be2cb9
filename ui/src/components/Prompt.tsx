// Questions that wait for the person. Each is shown in one place: the view that it belongs to, else a corner.
// One that is not shown is pointed to.
import { useEffect, useId } from "react";
import { create } from "zustand";
import { useQuery, type Event, type Prompt } from "@/api";
import { navigate } from "@/app/routes";
import { formatCount } from "@/lib/format";
import { loadedOnUse } from "@/lib/loadedOnUse";
import { Button } from "./Button";
import { Boundary, Notice } from "./States";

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

/**
 * The questions that no view shows. Beside another question, or if `leavesInPlace`, one is only pointed to, from a bar
 * that covers nothing.
 */
export function StrayPrompts({ leavesInPlace }: { leavesInPlace: boolean }) {
  const { places } = usePlaces();
  const open = useOpenPrompts();
  const strays = open.filter((prompt) => !places.some((place) => covers(place, prompt)));
  const sessions = useQuery("sessions", strays.length > 0 ? {} : undefined, { on: ["sessions"] }).data;
  const titleOf = (prompt?: Prompt) => sessions?.find(({ id }) => id === prompt?.session)?.title;

  const isAlone = strays.length === open.length;
  const shown = strays.filter(({ session }) => isAlone && (session === null || !leavesInPlace));
  const [first, ...more] = strays.filter((prompt) => !shown.includes(prompt));
  const session = first?.session;
  return (
    <>
      {first && (
        <div className="prompt-pointer">
          <Notice
            tone="warning"
            actions={
              session && (
                <Button size="small" onClick={() => navigate({ screen: "chat", session })}>
                  Go to it
                </Button>
              )
            }
          >
            {session ? `A question waits in “${titleOf(first) ?? "another session"}”` : "Another question waits"}
            {more.length > 0 && `, and ${formatCount(more.length)} more`}.
          </Notice>
        </div>
      )}
      <div className="stray-prompts">
        <Queue prompts={shown} sessionTitle={titleOf(shown[0])} />
      </div>
    </>
  );
}

function Queue({ prompts: [first, ...rest], sessionTitle }: { prompts: Prompt[]; sessionTitle?: string }) {
  return (
    first && (
      <Boundary key={first.id}>
        <PromptCard prompt={first} waiting={rest.length} sessionTitle={sessionTitle} />
      </Boundary>
    )
  );
}
