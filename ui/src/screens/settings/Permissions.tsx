import { FolderPlus } from "lucide-react";
import { call, pickFolder, useQuery, type Permission } from "@/api";
import { Button, Loaded, Section } from "@/components";
import { Row } from "./parts";

const isConsent = ({ type }: Permission) => type === "hostedPath" || type === "hostedServer";

export function Permissions() {
  const permissions = useQuery("permissions", {}, { on: ["settings", "servers"] });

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
            description="What you answered Always to. Read-only tools need no approval."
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
      {permissions.map((permission) => {
        const [subject, kind] = describe(permission);
        return (
          <Row key={JSON.stringify(permission)} title={<pre>{subject}</pre>} hint={kind}>
            <Button aria-label={`Revoke ${subject}`} onClick={() => call("revoke_permission", { permission })}>
              Revoke
            </Button>
          </Row>
        );
      })}
    </div>
  );
}

function describe(permission: Permission): [subject: string, kind: string] {
  switch (permission.type) {
    case "command":
      return [permission.command, "This exact bash command"];
    case "tool":
      return [permission.tool, "Built-in tool"];
    case "serverTools":
      return [permission.pattern, `Tools of the server ${permission.server}`];
    case "hostedServer":
      return [permission.server, "Server"];
    case "hostedPath":
      return [permission.path, "File or folder"];
  }
}
