import { useState } from "react";
import { call, type LocalServer } from "@/api";
import { attempt, Button, Dialog, Field, Input, Notice } from "@/components";
import { plural } from "@/lib/format";
import { Row } from "./parts";

export function FindServers({ onAdded, onClose }: { onAdded: (id: string) => void; onClose: () => void }) {
  const [written, setWritten] = useState("11434, 1234, 8080");
  const [found, setFound] = useState<LocalServer[]>();
  const ports = [...new Set(written.split(/[\s,;]+/).filter(Boolean))].map(Number);
  const valid = ports.length > 0 && ports.every((port) => Number.isInteger(port) && port > 0 && port < 65536);

  const search = async () => valid && setFound(await call("find_local_servers", { ports }));

  async function add({ port }: LocalServer) {
    onAdded(await call("add_local_server", { port }));
    onClose();
  }

  return (
    <Dialog
      title="Find a model server"
      description="Asks these ports of this computer for their models."
      onClose={onClose}
      footer={
        <Button variant="primary" disabled={!valid} onClick={search}>
          Search
        </Button>
      }
    >
      <Field
        label="Ports"
        hint="Ollama uses 11434, LM Studio 1234 and llama.cpp 8080."
        error={valid ? null : "Write port numbers, with commas between them."}
      >
        <Input value={written} onValue={setWritten} onEnter={() => void attempt(search)} />
      </Field>
      {found?.length === 0 && (
        <Notice>
          No model server answered. Start one and search again. One that asks for a key is added with Add a server.
        </Notice>
      )}
      {found && found.length > 0 && (
        <div className="card">
          {found.map((server) => (
            <Row
              key={server.port}
              title={server.name}
              hint={`${server.baseUrl} · ${plural(server.models.length, "model")}`}
            >
              <Button aria-label={`Add ${server.name}`} onClick={() => add(server)}>
                Add
              </Button>
            </Row>
          ))}
        </div>
      )}
    </Dialog>
  );
}
