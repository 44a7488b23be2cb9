import { FolderOpen } from "lucide-react";
import { useState } from "react";
import { call, pickFile, useQuery, type ImportCandidate } from "@/api";
import { Badge, Button, Checkbox, Dialog, Loaded, Select, toast } from "@/components";
import { plural } from "@/lib/format";
import { Seals, type Sealing } from "./Seals";
import { warnIfFleeting } from "./states";

const CAUTIONS = {
  new: undefined,
  same: <Badge>Already here</Badge>,
  differs: <Badge tone="warning">Differs from yours</Badge>,
  taken: <Badge tone="warning">Replaces yours</Badge>,
  itself: <Badge>Readback itself</Badge>,
  unusable: <Badge tone="danger">Unusable</Badge>,
};

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const places = useQuery("import_places", {}).data;
  const [picked, setPicked] = useState<string>();
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const [sealing, setSealing] = useState<Record<string, Sealing>>({});
  const path = picked ?? places?.[0]?.path;
  const preview = useQuery("preview_import", path === undefined ? undefined : { path, sealing }, {
    keepPrevious: Object.keys(sealing).length > 0,
  });
  const isTicked = ({ name, status }: ImportCandidate) => ticks[name] ?? status === "new";
  const names = (preview.data ?? []).filter(isTicked).map((candidate) => candidate.name);

  function pick(path: string | null) {
    if (path === null) return;
    setPicked(path);
    setTicks({});
    setSealing({});
  }

  async function run() {
    if (path === undefined) return;
    const outcomes = await call("import_servers", { path, names, sealing });
    warnIfFleeting(outcomes.map((outcome) => outcome.secrets));
    const failures = outcomes.flatMap(({ name, error }) => (error === null ? [] : `${name}: ${error}`));
    if (failures.length === 0) return toast(`Imported ${plural(outcomes.length, "server")}.`);
    await preview.refetch();
    throw new Error(failures.join("\n"));
  }

  const options = (places ?? []).map((place) => ({ value: place.path, label: `${place.client}: ${place.path}` }));
  if (picked !== undefined && !options.some(({ value }) => value === picked))
    options.push({ value: picked, label: picked });
  return (
    <Dialog
      title="Import servers"
      description="From Claude Desktop, Claude Code, Cursor, VS Code, Codex or Pi. Their files are left as they are."
      width={640}
      onClose={onClose}
      submit={{ label: `Import and start ${plural(names.length, "server")}`, disabled: names.length === 0, run }}
    >
      <div className="row">
        {path === undefined ? (
          <p className="grow muted">{places && "None of them has servers in its usual place."}</p>
        ) : (
          <Select className="grow" aria-label="File to import" value={path} options={options} onValue={pick} />
        )}
        <Button icon={FolderOpen} onClick={() => pickFile("Import servers").then(pick)}>
          Choose a file
        </Button>
      </div>
      {path !== undefined && (
        <Loaded query={preview}>
          {(candidates) => (
            <div className="card">
              {candidates.map((candidate) => (
                <div key={candidate.name} className="card-row server-candidate">
                  <div className="row">
                    <Checkbox
                      checked={isTicked(candidate)}
                      disabled={candidate.status === "unusable" || candidate.status === "itself"}
                      onValue={(ticked) => setTicks({ ...ticks, [candidate.name]: ticked })}
                    >
                      <strong>{candidate.name}</strong>
                    </Checkbox>
                    {CAUTIONS[candidate.status]}
                  </div>
                  <pre>{candidate.target}</pre>
                  <Seals
                    values={candidate.values}
                    onChoose={(choice) =>
                      setSealing({ ...sealing, [candidate.name]: { ...sealing[candidate.name], ...choice } })
                    }
                  />
                  {candidate.secrets.length > 0 && <p>For the secret store: {candidate.secrets.join(", ")}.</p>}
                  {[candidate.problem, ...candidate.notes].map((note) => note && <p key={note}>{note}</p>)}
                </div>
              ))}
            </div>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}
