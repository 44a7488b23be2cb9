import { KeyRound, LogOut, Pencil, Stethoscope, Trash2 } from "lucide-react";
import { useState } from "react";
import { call, openLink, useQuery, type ServerChange, type ServerDetails } from "@/api";
import { useActions } from "@/app/actions";
import { attempt, Badge, Button, CopyButton, Dialog, Loaded, Menu, Notice, Switch, Tabs } from "@/components";
import type { MenuItem } from "@/components";
import { EntryDialog } from "./EntryDialog";
import { Log } from "./Log";
import { PromptsTab, ResourcesTab } from "./Offers";
import { Overview } from "./Overview";
import { STATES } from "./states";
import { Tools } from "./Tools";

export type Change = (change: ServerChange) => void;
type Tab = "overview" | "tools" | "resources" | "prompts" | "log";

export function ServerView({ name }: { name: string }) {
  const query = useQuery("server_details", { name }, { on: ["servers"] });
  return <Loaded query={query}>{(server) => <Details name={name} server={server} />}</Loaded>;
}

function Details({ name, server }: { name: string; server: ServerDetails }) {
  const [tab, setTab] = useState<Tab>("overview");
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const { state } = server.summary;
  const { icon, tone, label } = STATES[state];
  const isEnabled = state !== "disabled";

  const change: Change = (change) => void attempt(() => call("change_server", { name, change }));
  const signIn = () => call("sign_in_to_server", { name });
  function test() {
    setTab("overview");
    return call("test_server", { name });
  }
  const more: MenuItem[] = [
    { title: "Edit the server", keys: "e", icon: Pencil, run: () => setDialog("edit") },
    { title: "Sign in", icon: KeyRound, enabled: isEnabled && server.config.url !== undefined, run: signIn },
    {
      title: "Sign out",
      icon: LogOut,
      enabled: server.signIn !== null,
      run: () => call("sign_out_of_server", { name }),
    },
    { title: "Remove the server", icon: Trash2, danger: true, run: () => setDialog("remove") },
  ];
  useActions(name, [{ title: "Test the server", keys: "t", enabled: isEnabled, run: test }, ...more]);

  const counted = (title: string, count: number) => (
    <>
      {title} {count > 0 && <Badge>{count}</Badge>}
    </>
  );
  return (
    <div className="fill">
      <div className="toolbar server-head">
        <h2 className="truncate">{name}</h2>
        <Badge tone={tone} icon={icon}>
          {label}
        </Badge>
        <span className="grow" />
        <Switch checked={isEnabled} onValue={(value) => change({ key: "enabled", value })}>
          Enabled
        </Switch>
        <Button icon={Stethoscope} disabled={!isEnabled} onClick={test}>
          Test
        </Button>
        <Menu label="More for this server" items={more.filter((item) => item.enabled !== false)} />
      </div>
      {(state === "needs-sign-in" || server.signInPage !== null) && (
        <div className="server-banner">
          <SignInNotice name={name} address={server.signInPage} signIn={signIn} />
        </div>
      )}
      <Tabs
        label="About the server"
        value={tab}
        onValue={setTab}
        options={[
          { value: "overview", label: "Overview" },
          { value: "tools", label: counted("Tools", server.tools.length) },
          { value: "resources", label: "Resources" },
          { value: "prompts", label: counted("Prompts", server.prompts.length) },
          { value: "log", label: "Log" },
        ]}
      >
        {tab === "overview" && <Overview server={server} change={change} onEdit={() => setDialog("edit")} />}
        {tab === "tools" && <Tools server={server} change={change} />}
        {tab === "resources" && <ResourcesTab server={server} />}
        {tab === "prompts" && <PromptsTab server={server} />}
        {tab === "log" && <Log name={name} />}
      </Tabs>
      {dialog === "edit" && (
        <EntryDialog
          editing
          draft={{ name, config: server.config, notes: [] }}
          unread={server.unread}
          memory={`edit server ${JSON.stringify([name, server.config, server.unread])}`}
          onClose={() => setDialog(undefined)}
        />
      )}
      {dialog === "remove" && (
        <Dialog
          title={`Remove ${name}?`}
          description="Its entry, its secrets and its sign-in are deleted. Runs that used it stay in the record."
          submit={{ label: "Remove", danger: true, run: () => call("remove_server", { name }) }}
          onClose={() => setDialog(undefined)}
        />
      )}
    </div>
  );
}

interface SignInNoticeProps {
  name: string;
  /** The page that was opened in the browser. */
  address: string | null;
  signIn: () => unknown;
}

function SignInNotice({ name, address, signIn }: SignInNoticeProps) {
  const actions = address ? (
    <>
      <CopyButton text={address} label="Copy the address" />
      <Button size="small" onClick={() => openLink(address)}>
        Open it again
      </Button>
      <Button size="small" onClick={() => call("cancel_server_sign_in", { name })}>
        Cancel
      </Button>
    </>
  ) : (
    <Button size="small" variant="primary" onClick={signIn}>
      Sign in
    </Button>
  );
  return (
    <Notice tone="warning" actions={actions}>
      {address ? "Waiting for you to sign in, in your browser." : "This server wants you to sign in."}
    </Notice>
  );
}
