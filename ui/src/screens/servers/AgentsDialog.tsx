import { useState } from "react";
import { useQuery } from "@/api";
import { CopyButton, Dialog, Loaded, Segmented } from "@/components";

/** What to paste into another agent, so that Readback is its MCP server. */
export function AgentsDialog({ onClose }: { onClose: () => void }) {
  const query = useQuery("agent_snippets", {}, { immutable: true });
  const [id, setId] = useState<string>();
  return (
    <Dialog
      title="Use Readback from another agent"
      description="It gets three small tools that reach all your servers and readers. Its runs show here, and its doubts wait in Review."
      width={640}
      onClose={onClose}
    >
      <Loaded query={query}>
        {(snippets) => {
          const chosen = snippets.find((snippet) => snippet.id === id) ?? snippets[0];
          const options = snippets.map((snippet) => ({ value: snippet.id, label: snippet.client }));
          return (
            chosen && (
              <>
                <div className="row">
                  <Segmented label="Agent" options={options} value={chosen.id} onValue={setId} />
                </div>
                <div className="row">
                  <p className="grow">{chosen.place}</p>
                  <CopyButton label="Copy the snippet" text={chosen.text} />
                </div>
                <pre className="well" tabIndex={0} aria-label="Snippet">
                  {chosen.text}
                </pre>
                <p className="small muted">
                  After <code>serve</code>, add <code>--workspace DIR</code> to give it a folder, or{" "}
                  <code>--allow GLOB</code> for tools that may run without a question.
                </p>
              </>
            )
          );
        }}
      </Loaded>
    </Dialog>
  );
}
