import { ListCollapse, MessageSquareOff, PanelRight } from "lucide-react";
import { useEffect, useState } from "react";
import { useStore } from "zustand";
import { asApiError, call, useQuery, type Event, type SessionDetail } from "@/api";
import { useActions } from "@/app/actions";
import { navigate, type RouteOf } from "@/app/routes";
import {
  Boundary,
  Button,
  EmptyState,
  ErrorState,
  IconButton,
  Loading,
  Menu,
  Notice,
  Panes,
  Screen,
} from "@/components";
import { Prompts } from "@/components/Prompt";
import { loadedOnUse } from "@/lib/loadedOnUse";
import { Composer } from "./Composer";
import { ConversationContext, createConversation, useConversation, useTranscript } from "./conversation";
import { Spent } from "./parts";
import { Queued } from "./Queued";
import { Timeline } from "./Timeline";
import { sessionOf } from "./transcript";
import { editLastMessage } from "./UserMessage";
import { useSessionMenu } from "./useSessionMenu";

const Inspector = loadedOnUse(async () => ({ default: (await import("@/screens/inspector")).Inspector }));

type Route = RouteOf<"chat"> & { session: string };

const CHANGE_THE_DETAIL: Event["type"][] = ["queueChanged", "messageAdded", "turnEnded", "runEnded"];

export default function SessionView(route: Route) {
  const { session, message } = route;
  const [conversation] = useState(() => createConversation(session));
  useEffect(() => conversation.follow(), [conversation]);
  useEffect(() => void conversation.open(message), [conversation, message]);
  const loaded = useStore(conversation.store, (state) => state.loaded);
  const loadError = useStore(conversation.store, (state) => state.error);
  const detail = useQuery(
    "session_detail",
    { session },
    { on: ["sessions", (event) => CHANGE_THE_DETAIL.includes(event.type) && sessionOf(event) === session] },
  );

  const error = loadError ?? detail.error;
  if (error && asApiError(error).code === "not_found") return <Gone />;
  if (error) return <ErrorState error={error} onRetry={() => Promise.all([conversation.open(), detail.refetch()])} />;
  if (!loaded || !detail.data) return <Loading />;
  return (
    <ConversationContext value={conversation}>
      <LoadedSession route={route} detail={detail.data} />
    </ConversationContext>
  );
}

function Gone() {
  const newChat = <Button onClick={() => navigate({ screen: "chat" }, { replace: true })}>Start a new chat</Button>;
  return <EmptyState icon={MessageSquareOff} title="This session has been deleted" actions={newChat} />;
}

/** Stands in the composer's place, since a message would not go to the branch that is shown. */
function OtherBranch({ message, busy }: { message: string; busy: boolean }) {
  const { switchBranch, leaveFound } = useConversation();
  const actions = (
    <>
      <Button size="small" disabled={busy} onClick={() => switchBranch(message)}>
        Go on in this branch
      </Button>
      <Button size="small" onClick={leaveFound}>
        Back to the current one
      </Button>
    </>
  );
  return <Notice actions={actions}>This is another branch of the session.</Notice>;
}

function LoadedSession({ route, detail }: { route: Route; detail: SessionDetail }) {
  const current = useConversation();
  const { session } = current;
  const isOtherBranch = useTranscript((state) => state.isOtherBranch);
  const busy = useTranscript((state) => state.turn !== null);
  const runs = useTranscript((state) => state.runs);
  const running = runs.filter(({ status }) => status === "running");
  const menu = useSessionMenu(detail.session, true);

  const stop = () =>
    Promise.all([call("stop_turn", { session }), ...running.map(({ id }) => call("stop_run", { run: id }))]);
  const onStop = busy || running.length > 0 ? stop : undefined;
  const toggleInspector = () =>
    navigate({ screen: "chat", session, run: route.run ? undefined : runs.at(-1)?.id }, { replace: true });
  const canInspect = route.run !== undefined || runs.length > 0;
  const items = menu.items.toSpliced(1, 0, {
    title: "Summarise the earlier messages",
    icon: ListCollapse,
    enabled: !busy && detail.session.head !== null,
    run: () => call("summarise_session", { session }),
  });
  useActions("Session", [
    { title: "Stop", keys: "escape", whileTyping: true, enabled: !!onStop, run: stop },
    { title: "Show or hide the inspector", keys: "mod+i", enabled: canInspect, run: toggleInspector },
    { title: "Edit your last message", keys: "mod+e", run: () => editLastMessage(current) },
    ...items,
  ]);

  const conversation = (
    <Screen
      title={detail.session.title}
      detail={
        <span className="row small faint">
          <Spent totals={detail.totals} />
        </span>
      }
      actions={
        <>
          <Menu label="Session" items={items} />
          <IconButton
            icon={PanelRight}
            label="Inspector"
            keys="mod+i"
            aria-pressed={route.run !== undefined}
            disabled={!canInspect}
            onClick={toggleInspector}
          />
        </>
      }
    >
      <Timeline inspected={route.run} found={route.message} />
      <div className="chat-column chat-foot">
        <Prompts session={session} />
        <Queued session={session} messages={detail.queued} busy={busy} />
        {isOtherBranch && route.message ? (
          <OtherBranch message={route.message} busy={busy} />
        ) : (
          <Composer session={detail.session} onStop={onStop} queues={busy} />
        )}
      </div>
      {menu.dialog}
    </Screen>
  );
  const inspector = route.run !== undefined && (
    <Boundary key={route.run}>
      <Inspector run={route.run} call={route.call} onClose={toggleInspector} />
    </Boundary>
  );
  return (
    <Panes
      id="chat"
      panes={[
        { id: "conversation", content: conversation, minSize: 320 },
        inspector && { id: "inspector", content: inspector, size: "48%", minSize: 320 },
      ]}
    />
  );
}
