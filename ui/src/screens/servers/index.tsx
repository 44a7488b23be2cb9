import { Bot, Import, Plug, Plus } from "lucide-react";
import { useState } from "react";
import { useQuery, type ServerSummary } from "@/api";
import { useActions } from "@/app/actions";
import { navigate, type RouteOf } from "@/app/routes";
import { Button, EmptyState, Loaded, Panes, Screen, VirtualList } from "@/components";
import { plural } from "@/lib/format";
import { AddDialog } from "./AddDialog";
import { AgentsDialog } from "./AgentsDialog";
import { ImportDialog } from "./ImportDialog";
import { ServerView } from "./ServerView";
import { STATES } from "./states";
import "./servers.css";

export default function ServersScreen({ name }: RouteOf<"servers">) {
  const query = useQuery("list_servers", {}, { on: ["servers"] });
  const [dialog, setDialog] = useState<"add" | "import" | "agents">();
  useActions("Servers", [
    { title: "Add a server", keys: "a", run: () => setDialog("add") },
    { title: "Import servers", keys: "i", run: () => setDialog("import") },
    { title: "Use Readback from another agent", run: () => setDialog("agents") },
  ]);

  const buttons = (
    <>
      <Button icon={Bot} onClick={() => setDialog("agents")}>
        Other agents
      </Button>
      <Button icon={Import} onClick={() => setDialog("import")}>
        Import
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => setDialog("add")}>
        Add a server
      </Button>
    </>
  );
  const connected = query.data?.filter((server) => server.state === "connected").length ?? 0;
  const count = query.data?.length ?? 0;

  return (
    <Screen title="Servers" detail={count > 0 && `${connected} of ${count} connected`} actions={count > 0 && buttons}>
      <Loaded query={query}>
        {(servers) => {
          const chosen = servers.find((server) => server.name === name) ?? servers[0];
          if (!chosen) {
            return (
              <EmptyState icon={Plug} title="No servers yet" actions={buttons}>
                An MCP server gives scripts their tools: files, issues, mail, a database. Paste what its README shows,
                or bring the ones that you use in another client.
              </EmptyState>
            );
          }
          const view = <ServerView key={chosen.name} name={chosen.name} />;
          return (
            <Panes
              id="servers"
              panes={[
                { id: "list", size: 200, minSize: 140, content: <ServerList servers={servers} chosen={chosen} /> },
                { id: "server", minSize: 360, content: view },
              ]}
            />
          );
        }}
      </Loaded>
      {dialog === "add" && <AddDialog onClose={() => setDialog(undefined)} />}
      {dialog === "agents" && <AgentsDialog onClose={() => setDialog(undefined)} />}
      {dialog === "import" && <ImportDialog onClose={() => setDialog(undefined)} />}
    </Screen>
  );
}

function ServerList({ servers, chosen }: { servers: ServerSummary[]; chosen: ServerSummary }) {
  return (
    <VirtualList
      label="Servers"
      count={servers.length}
      rowHeight={48}
      selected={servers.indexOf(chosen)}
      onSelect={(index) => navigate({ screen: "servers", name: servers[index]?.name }, { replace: true })}
    >
      {(index) => {
        const server = servers[index];
        if (!server) return null;
        const { icon: Icon, tone, label } = STATES[server.state];
        return (
          <>
            <Icon className="toned" data-tone={tone} />
            <div className="grow">
              <div className="truncate">{server.name}</div>
              <div className="truncate small muted">
                {server.state === "connected" ? plural(server.tools.length, "tool") : label}
              </div>
            </div>
          </>
        );
      }}
    </VirtualList>
  );
}
