import { FolderPlus } from "lucide-react";
import { call, pickFolder, useQuery, type Allowed, type Decision, type Permission } from "@/api";
import { Button, Loaded, Section } from "@/components";
import { Row } from "./parts";

const isConsent = ({ allowed }: Permission) => allowed.type === "hosted";

const SPANS: Partial<Record<Decision, string>> = {
  once: "For the calls that you were shown",
  run: "For one run",
  session: "Until Readback closes",
  always: "Always",
};

export function Permissions() {
  const permissions = useQuery("permissions", {}, { on: ["permissions", "settings", "servers"] });

  async function allowFolder() {
    const path = await pickFolder("Folder whose text hosted readers may have");
    if (path) await call("allow_hosted_path", { path });
  }

  return (
    <Loaded query={permissions}>
      {(all) => (
        <>
          <Section
            title="Runs without asking"
            description="Every yes that still holds, and your rules that allow. Revoking one also reaches scripts that are running."
          >
            <List
              permissions={all.filter((one) => !isConsent(one))}
              empty="Every tool that can change something asks first."
            />
          </Section>
          <Section
            title="Text that hosted readers may have"
            description="For anything else, a hosted extractor or classifier asks first."
            actions={
              <Button icon={FolderPlus} onClick={allowFolder}>
                Allow a folder
              </Button>
            }
          >
            <List permissions={all.filter(isConsent)} empty="No standing consent." />
          </Section>
        </>
      )}
    </Loaded>
  );
}

function List({ permissions, empty }: { permissions: Permission[]; empty: string }) {
  return (
    <div className="card">
      {permissions.length === 0 && <p className="card-row muted">{empty}</p>}
      {permissions.map(({ id, allowed, lasts, session }) => {
        const [subject, kind] = describe(allowed);
        const span = lasts ? SPANS[lasts] : "A rule in your settings";
        return (
          <Row key={id} title={<pre>{subject}</pre>} hint={`${kind} · ${span}${session ? `, in “${session}”` : ""}`}>
            <Button aria-label={`Revoke ${subject}`} onClick={() => call("revoke_permission", { id })}>
              Revoke
            </Button>
          </Row>
        );
      })}
    </div>
  );
}

function describe(allowed: Allowed): [subject: string, kind: string] {
  switch (allowed.type) {
    case "command":
      return [allowed.command, "This exact bash command"];
    case "tool":
      return [allowed.tool, "Built-in tool"];
    case "serverTools":
      return [allowed.pattern, `On the server ${allowed.server}`];
    case "collection":
      return [allowed.name, "Another agent reads and changes this collection"];
    case "hosted":
      return [allowed.origin.name, `Text of this ${allowed.origin.type}, to ${allowed.provider ?? "any provider"}`];
  }
}
