// Loads a session, and keeps it in step with the workbench's events.
import { createContext, use } from "react";
import { createStore, useStore } from "zustand";
import { call, onEvents, type Event } from "@/api";
import { currentRoute, navigate } from "@/app/routes";
import { apply, mergeRuns, sessionOf, withLatestRuns, type Transcript } from "./transcript";

const PAGE = 60;

interface State extends Transcript {
  loaded: boolean;
  error?: unknown;
  /** The messages are of a branch that is only being looked at. */
  isOtherBranch?: boolean;
  /** A message to bring into view, once it has loaded. */
  toReveal?: string;
}

export type Conversation = ReturnType<typeof createConversation>;

export function createConversation(session: string) {
  const store = createStore<State>(() => ({ loaded: false, messages: [], runs: [], tallies: {}, turn: null }));
  /** While a load is under way, the events that its answer may or may not hold. */
  let heldBack: Event[] | undefined;
  let through: string | undefined;
  /** `through` is shown even if it is on another branch. */
  let mayLeaveBranch = false;
  let loadingEarlier = false;
  /** The next message may start a branch, and only a load tells of its siblings. */
  let mayFork = false;

  /** Loads the end of the current branch, or the one that holds `message` as far back as that. Later loads go as far. */
  function open(message?: string) {
    mayLeaveBranch = message !== undefined;
    through = message ?? through;
    return load();
  }

  /** Stops showing the message that a search found, and so its branch. */
  function leaveFound() {
    mayLeaveBranch = false;
    const route = currentRoute();
    if (route.screen === "chat" && route.session === session)
      navigate({ ...route, message: undefined }, { replace: true });
  }

  /** Makes the branch that holds `message` the current one, and stays at that message. */
  async function switchBranch(message: string) {
    const before = through;
    through = message;
    reveal(message);
    try {
      await call("switch_branch", { through });
    } catch (error) {
      through = before;
      throw error;
    }
    leaveFound();
    await load();
  }

  function reveal(message?: string) {
    store.setState({ toReveal: message });
  }

  async function load(): Promise<void> {
    const held: Event[] = (heldBack = []);
    try {
      const [{ turn }, { isOtherBranch, ...page }] = await Promise.all([
        call("session_detail", { session }),
        call("messages", { session, limit: PAGE, through }),
      ]);
      if (heldBack !== held) return;
      if (isOtherBranch && !mayLeaveBranch) {
        through = undefined;
        return await load();
      }
      heldBack = undefined;
      store.setState({ isOtherBranch });
      take(held, { ...page, turn, tallies: {} });
    } catch (error) {
      if (heldBack === held) store.setState({ error });
    }
  }

  function take(events: Event[], from: Transcript) {
    const next = events.reduce<Transcript | undefined>((so, event) => so && apply(so, event), from);
    if (next) store.setState({ ...next, loaded: true, error: undefined });
    else void load();
  }

  /** Whether it has added any. */
  async function loadEarlier() {
    const first = store.getState().messages[0];
    if (!first?.parent || loadingEarlier) return false;
    loadingEarlier = true;
    const page = await call("messages", { session, before: first.id, limit: PAGE }).finally(() => {
      loadingEarlier = false;
    });
    const { messages, runs } = store.getState();
    if (messages[0]?.id !== first.id) return false;
    store.setState({ messages: [...page.messages, ...messages], runs: mergeRuns(page.runs, runs) });
    return true;
  }

  /** Takes in what another process has done to the session. */
  async function catchUp() {
    const [detail, latest] = await Promise.all([
      call("session_detail", { session }),
      call("runs", { session, limit: PAGE }),
    ]);
    const state = store.getState();
    if (state.turn || state.isOtherBranch) return;
    const runs = detail.session.head === (state.messages.at(-1)?.id ?? null) && withLatestRuns(state, latest, PAGE);
    if (runs) store.setState({ runs });
    else await load();
  }

  /** Follows events until the returned function is called. */
  function follow() {
    let catchingUp: Promise<void> = Promise.resolve();
    let isBehind = false;
    return onEvents((batch) => {
      if (!isBehind && batch.some(({ type }) => type === "recordChanged")) {
        isBehind = true;
        catchingUp = catchingUp.then(() => {
          isBehind = false;
          return catchUp().catch((error: unknown) => store.setState({ error }));
        });
      }
      const events = batch.filter((event) => sessionOf(event) === session);
      const has = (type: Event["type"]) => events.some((event) => event.type === type);
      if (has("branchChanged")) leaveFound();
      mayFork ||= has("branchChanged");
      if (mayFork && has("messageAdded")) {
        mayFork = false;
        void load();
      } else if (heldBack) heldBack.push(...events);
      else if (events.length > 0) take(events, store.getState());
    });
  }

  return { session, store, open, leaveFound, switchBranch, reveal, loadEarlier, follow };
}

export const ConversationContext = createContext<Conversation | null>(null);

export const useConversation = () => use(ConversationContext) as Conversation;

export const useTranscript = <Part>(select: (state: State) => Part) => useStore(useConversation().store, select);
