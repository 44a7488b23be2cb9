import { useState } from "react";
import { call, type Api } from "@/api";
import { Dialog, Field, Input, Select, type Choice } from "@/components";

const APIS: Choice<Api>[] = [
  { value: "openai-completions", label: "OpenAI-compatible chat (/v1/chat/completions)" },
  { value: "openai-responses", label: "OpenAI Responses (/v1/responses)" },
  { value: "anthropic-messages", label: "Anthropic Messages (/v1/messages)" },
  { value: "google-generative-ai", label: "Gemini" },
  { value: "typesafe-system-one", label: "Classifier (/v1/systemone)" },
];

export function AddServer({ onAdded, onClose }: { onAdded: (id: string) => void; onClose: () => void }) {
  const [id, setId] = useState("");
  const [baseUrl, setBaseUrl] = useState("");
  const [api, setApi] = useState<Api>("openai-completions");
  const [key, setKey] = useState("");

  async function add() {
    await call("add_provider", { provider: { id, baseUrl, api, key } });
    onAdded(id.trim());
  }

  return (
    <Dialog title="Add a model server" submit={{ label: "Add", run: add }} onClose={onClose}>
      <Field label="Name" hint={`Its models are then called ${id.trim() || "name"}/model.`}>
        <Input placeholder="my-server" value={id} onValue={setId} />
      </Field>
      <Field label="Address">
        <Input placeholder="http://localhost:8080/v1" value={baseUrl} onValue={setBaseUrl} />
      </Field>
      <Field label="Protocol">
        <Select value={api} options={APIS} onValue={setApi} />
      </Field>
      <Field label="API key" hint="Only if the server asks for one. It is saved encrypted.">
        <Input type="password" value={key} onValue={setKey} />
      </Field>
    </Dialog>
  );
}
