import { Check, ChevronRight, Plus, Radar, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { useQuery, type ProviderStatus } from "@/api";
import { useActions } from "@/app/actions";
import { Badge, Button, Loaded, Section } from "@/components";
import { plural } from "@/lib/format";
import { AddServer } from "./AddServer";
import { FindServers } from "./FindServers";
import { ProviderDetail } from "./ProviderDetail";

export function Providers() {
  const providers = useQuery("providers", {}, { on: ["settings"] });
  const [open, setOpen] = useState<string>();
  const [dialog, setDialog] = useState<"add" | "find">();
  useActions("Providers", [
    { title: "Find a model server on this computer", run: () => setDialog("find") },
    { title: "Add a model server", run: () => setDialog("add") },
  ]);

  const card = (shown: ProviderStatus[]) => (
    <div className="card">
      {shown.map((provider) => (
        <div key={provider.id} className="provider">
          <button
            type="button"
            className="card-row"
            aria-expanded={open === provider.id}
            onClick={() => setOpen(open === provider.id ? undefined : provider.id)}
          >
            <ChevronRight />
            <span className="setting-title truncate">{provider.name}</span>
            <span className="grow small faint">{offer(provider)}</span>
            <State provider={provider} />
          </button>
          {open === provider.id && <ProviderDetail provider={provider} />}
        </div>
      ))}
    </div>
  );

  return (
    <Loaded query={providers}>
      {(all) => (
        <>
          <Section
            title="Hosted providers"
            description="Keys are encrypted under a master key in your system keychain. The on-device readers need none."
          >
            {card(all.filter((provider) => provider.keyVariable !== null))}
          </Section>
          <Section
            title="Your own servers"
            description="Any server that speaks one of the usual model APIs."
            actions={
              <>
                <Button icon={Radar} onClick={() => setDialog("find")}>
                  Find on this computer
                </Button>
                <Button icon={Plus} onClick={() => setDialog("add")}>
                  Add a server
                </Button>
              </>
            }
          >
            {card(all.filter(({ id, keyVariable, problem }) => keyVariable === null && (id !== "local" || problem)))}
          </Section>
          {dialog === "add" && <AddServer onAdded={setOpen} onClose={() => setDialog(undefined)} />}
          {dialog === "find" && <FindServers onAdded={setOpen} onClose={() => setDialog(undefined)} />}
        </>
      )}
    </Loaded>
  );
}

function offer({ models }: ProviderStatus) {
  const chat = models.filter((model) => model.info.type === "chat").length;
  const readers = models.length - chat;
  return [chat && plural(chat, "chat model"), readers && plural(readers, "reader")].filter(Boolean).join(" · ");
}

function State({ provider: { problem, missing, key, models } }: { provider: ProviderStatus }) {
  if (problem)
    return (
      <Badge tone="danger" icon={TriangleAlert}>
        Broken entry
      </Badge>
    );
  if (missing) return key ? <Badge tone="warning">Incomplete</Badge> : <Badge>No key</Badge>;
  if (models.length === 0) return <Badge>No models</Badge>;
  return (
    <Badge tone="success" icon={Check}>
      {key?.type === "memory" ? "Ready until exit" : "Ready"}
    </Badge>
  );
}
