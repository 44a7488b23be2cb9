// What a server offers besides tools.
import { useState } from "react";
import { call, useQuery, type ServerDetails, type ServerPrompt, type ServerResource } from "@/api";
import { attempt, Badge, Button, CopyButton, EmptyState, Loaded } from "@/components";
import { SchemaForm } from "@/components/SchemaForm";
import { Picker } from "./Picker";
import { TryIt } from "./TryIt";

export function ResourcesTab({ server: { summary, hasResources } }: { server: ServerDetails }) {
  const { name, state } = summary;
  const query = useQuery("server_resources", hasResources && state === "connected" ? { name } : undefined, {
    on: ["servers"],
  });
  if (!hasResources) return <EmptyState title="No resources">This server has listed none.</EmptyState>;
  if (state !== "connected") return <EmptyState title="Not connected">Resources are listed while it runs.</EmptyState>;
  return (
    <Loaded query={query}>
      {(resources) => (
        <Picker
          noun="resources"
          items={resources}
          idOf={(resource) => resource.uri}
          wordsOf={(resource) => `${resource.name} ${resource.uri}`}
          row={(resource) => (
            <>
              <span className="grow truncate">{resource.name}</span>
              {resource.isTemplate && <Badge>template</Badge>}
            </>
          )}
        >
          {(resource) => <Resource server={name} resource={resource} />}
        </Picker>
      )}
    </Loaded>
  );
}

function Resource({ server, resource }: { server: string; resource: ServerResource }) {
  const description = resource.isTemplate ? "Put a value in the place of each {variable}." : undefined;
  const properties = {
    server: { enum: [server], default: server },
    uri: { type: "string", default: resource.uri, description },
  };
  return (
    <>
      <div className="row">
        <h3 className="truncate">{resource.name}</h3>
        {resource.mimeType && <Badge>{resource.mimeType}</Badge>}
      </div>
      {resource.description && <p className="muted server-prose">{resource.description}</p>}
      <TryIt
        tool="read_mcp_resource"
        subject={`${server} ${resource.uri}`}
        schema={{ properties, required: ["server", "uri"] }}
        action="Read"
      />
    </>
  );
}

export function PromptsTab({ server }: { server: ServerDetails }) {
  return (
    <Picker
      noun="prompts"
      items={server.prompts}
      idOf={(prompt) => prompt.name}
      wordsOf={(prompt) => `${prompt.name} ${prompt.description ?? ""}`}
      row={(prompt) => <span className="truncate mono">{prompt.name}</span>}
    >
      {(prompt) => <PromptPreview prompt={prompt} />}
    </Picker>
  );
}

function PromptPreview({ prompt }: { prompt: ServerPrompt }) {
  const [text, setText] = useState<string>();
  const { server, name, description } = prompt;
  const schema = {
    properties: Object.fromEntries(
      prompt.arguments.map((one) => [one.name, { type: "string", description: one.description }]),
    ),
    required: prompt.arguments.filter((one) => one.required).map((one) => one.name),
  };
  const show = (values: Record<string, unknown>) =>
    attempt(() => call("server_prompt_text", { server, name, arguments: values as Record<string, string> })).then(
      setText,
    );
  return (
    <>
      <h3 className="mono">{name}</h3>
      <p className="muted server-prose">{[description, "In a chat, type / to use it."].filter(Boolean).join("\n")}</p>
      <SchemaForm schema={schema} onSubmit={show}>
        <div className="row">
          <Button type="submit">Show its text</Button>
          {text !== undefined && <CopyButton text={text} />}
        </div>
      </SchemaForm>
      {text !== undefined && <pre className="well">{text}</pre>}
    </>
  );
}
