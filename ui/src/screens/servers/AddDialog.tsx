import { useState } from "react";
import { call, useQuery, type ServerDraft } from "@/api";
import { Button, Dialog, ErrorNotice, Field, TextArea } from "@/components";
import { isEnter } from "@/lib/keys";
import { forget, useRemembered } from "@/lib/useRemembered";
import { EntryDialog, type Draft } from "./EntryDialog";

/** What was typed is kept under this until it is saved or cancelled. */
const ADDING = "add server";
const EXAMPLES = '{ "mcpServers": { … } }\nnpx -y @modelcontextprotocol/server-memory\nhttps://example.com/mcp';

/** Takes whatever a README shows. Each server in it then gets the form, to be checked before it starts. */
export function AddDialog({ onClose }: { onClose: () => void }) {
  const presets = useQuery("server_presets", {}).data ?? [];
  const [text, setText] = useRemembered(`${ADDING} text`, "");
  const [error, setError] = useState<unknown>();
  const [drafts, setDrafts] = useRemembered<Draft[]>(`${ADDING} drafts`, []);
  const withProblem = ({ problem, notes, ...rest }: ServerDraft) => ({
    ...rest,
    notes: problem ? [problem, ...notes] : notes,
  });
  const read = (text: string) =>
    call("parse_servers", { text }).then((found) => setDrafts(found.map(withProblem)), setError);

  const discard = () => forget(ADDING);
  function cancel() {
    discard();
    onClose();
  }

  const [draft, ...waiting] = drafts;
  if (draft) {
    const next = () => setDrafts(waiting);
    const memory = `${ADDING} ${waiting.length} to follow`;
    const following = waiting.length > 0 ? { count: waiting.length, next } : undefined;
    return <EntryDialog key={memory} {...{ draft, memory, following, onClose }} onDone={discard} />;
  }
  return (
    <Dialog
      title="Add a server"
      width={580}
      onClose={onClose}
      footer={
        <>
          <Button onClick={() => setDrafts([{ name: "", config: {}, notes: [] }])}>Fill in a form</Button>
          <span className="grow" />
          <Button onClick={cancel}>Cancel</Button>
          <Button variant="primary" disabled={text.trim() === ""} onClick={() => read(text)}>
            Continue
          </Button>
        </>
      }
    >
      <Field label="Paste what its README shows" hint="A JSON block, a command line or an address. Nothing starts yet.">
        <TextArea
          className="mono"
          rows={6}
          placeholder={EXAMPLES}
          value={text}
          onValue={setText}
          onKeyDown={(event) => {
            if (!isEnter(event) || event.shiftKey) return;
            event.preventDefault();
            void read(text);
          }}
        />
      </Field>
      {error !== undefined && <ErrorNotice error={error} />}
      <div className="server-presets" role="group" aria-label="Presets">
        {presets.map((preset) => (
          <button key={preset.title} type="button" className="card" onClick={() => void read(preset.text)}>
            <strong>{preset.title}</strong>
            <span className="small muted">{preset.description}</span>
          </button>
        ))}
      </div>
    </Dialog>
  );
}
