import { Ban, EyeOff, TriangleAlert } from "lucide-react";
import { useQuery, type Approval, type ServerDetails, type ServerTool } from "@/api";
import { Badge, CopyButton, Disclosure, Field, Notice, Select, type Choice } from "@/components";
import { formatCount } from "@/lib/format";
import { Picker } from "./Picker";
import type { Change } from "./ServerView";
import { EXPOSURES } from "./states";
import { TryIt } from "./TryIt";

export function Tools({ server, change }: { server: ServerDetails; change: Change }) {
  return (
    <Picker
      noun="tools"
      items={server.tools}
      idOf={(tool) => tool.id}
      wordsOf={({ definition }) => `${definition.name} ${definition.description}`}
      row={({ definition, exposure, approval }) => (
        <>
          <span className="grow truncate mono">{definition.name}</span>
          {definition.problem && <TriangleAlert className="toned" data-tone="danger" role="img" aria-label="Broken" />}
          {approval === "deny" && <Ban className="faint" role="img" aria-label="Denied" />}
          {exposure === "hidden" && <EyeOff className="faint" role="img" aria-label="Hidden" />}
          {exposure === "direct" && <Badge>direct</Badge>}
        </>
      )}
    >
      {(tool) => <Tool server={server.summary.name} tool={tool} change={change} />}
    </Picker>
  );
}

function Tool({ server, tool, change }: { server: string; tool: ServerTool; change: Change }) {
  const { name, description, inputSchema, readOnly, openWorld, problem } = tool.definition;
  const isGranted = useQuery("permissions", {}, { on: ["permissions"] }).data?.some(
    ({ allowed, lasts }) =>
      lasts !== null && allowed.type === "serverTools" && allowed.server === server && allowed.pattern === name,
  );
  const byHints = !readOnly ? "ask" : openWorld ? "ask once" : "allow";
  const approvals: Choice<Approval | "">[] = [
    { value: "", label: `Default (${byHints})` },
    { value: "allow", label: "Allow" },
    { value: "ask", label: "Ask" },
    { value: "deny", label: "Deny" },
  ];
  return (
    <>
      <div className="row">
        <h3 className="truncate mono">{name}</h3>
        <Badge tone={readOnly ? "neutral" : "warning"}>{readOnly ? "Read-only" : "May change things"}</Badge>
        <span className="grow" />
        <CopyButton text={`await tools.${tool.id}({})`} label="Copy its call for a script" />
      </div>
      {description && <p className="muted server-prose">{description}</p>}
      <div className="server-fields">
        <Field label="Exposure" hint={`Direct costs ${formatCount(tool.tokens)} tokens.`}>
          <Select
            value={tool.exposure}
            options={EXPOSURES}
            onValue={(value) => change({ key: "toolExposure", tool: name, value })}
          />
        </Field>
        <Field
          label="Approval"
          hint={isGranted ? "You have answered yes. Settings → Permissions revokes that." : undefined}
        >
          <Select
            value={tool.approval ?? ""}
            options={approvals}
            onValue={(value) => change({ key: "toolApproval", tool: name, value: value || null })}
          />
        </Field>
      </div>
      <Disclosure summary="Schema">
        <pre className="well">{JSON.stringify(inputSchema, null, 2)}</pre>
      </Disclosure>
      {problem ? (
        <Notice tone="danger">This tool cannot be called: {problem}</Notice>
      ) : (
        <TryIt server={server} tool={name} id={tool.id} schema={inputSchema} action="Run" />
      )}
    </>
  );
}
