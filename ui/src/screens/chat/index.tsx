import { useEffect } from "react";
import { useQuery } from "@/api";
import { navigate, type RouteOf } from "@/app/routes";
import { Loaded, Screen } from "@/components";
import { loadedOnUse } from "@/lib/loadedOnUse";
import { Composer } from "./Composer";
import { Welcome } from "./Welcome";
import "./chat.css";

const loadSessionView = () => import("./SessionView");
const SessionView = loadedOnUse(loadSessionView);

export default function ChatScreen(route: RouteOf<"chat">) {
  const { session, run } = route;
  if (session) return <SessionView key={session} {...route} session={session} />;
  return run ? <SessionOfRun {...route} run={run} /> : <NewChat />;
}

function SessionOfRun(route: RouteOf<"chat"> & { run: string }) {
  const preview = useQuery("run_preview", { run: route.run });
  useEffect(() => {
    if (preview.data) navigate({ ...route, session: preview.data.session }, { replace: true });
  }, [preview.data, route]);
  return <Loaded query={preview}>{() => null}</Loaded>;
}

function NewChat() {
  // The first screen does without the Markdown parser, and fetches it once it stands.
  useEffect(() => {
    const timer = setTimeout(loadSessionView, 300);
    return () => clearTimeout(timer);
  }, []);
  return (
    <Screen title="New chat">
      <Welcome />
      <div className="chat-column chat-foot">
        <Composer />
      </div>
    </Screen>
  );
}
