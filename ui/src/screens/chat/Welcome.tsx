import { ChevronRight, Code, FolderOpen, KeyRound, Play, Plug, type LucideIcon } from "lucide-react";
import { pickFolder, useQuery } from "@/api";
import { useActions } from "@/app/actions";
import { Logo } from "@/app/Logo";
import { navigate, type Route } from "@/app/routes";
import { Button } from "@/components";
import { formatBytes } from "@/lib/format";
import { runSample } from "./sample";

const STEPS: { icon: LucideIcon; title: string; detail: string; route: Route }[] = [
  {
    icon: KeyRound,
    title: "Set up a chat model",
    detail: "Paste a key, or find a local server",
    route: { screen: "settings", section: "providers" },
  },
  { icon: Plug, title: "Add an MCP server", detail: "Or import those of another app", route: { screen: "servers" } },
  { icon: Code, title: "Write a script", detail: "It needs no chat model", route: { screen: "scripts" } },
];

async function chooseFolder() {
  const folder = await pickFolder("Choose a folder of documents");
  if (folder) navigate({ screen: "results", paths: [folder] });
}

export function Welcome() {
  useActions("Start", [
    { title: "Run the sample", run: runSample },
    { title: "Use my own folder", run: chooseFolder },
  ]);
  const missing = useQuery("on_device_models", {}).data?.filter(({ folder, standard }) => !folder && !standard.ready);
  const bytesToFetch = missing?.reduce((sum, { standard }) => sum + standard.size - standard.downloaded, 0) ?? 0;
  return (
    <div className="scroll">
      <div className="welcome">
        <header>
          <Logo size={32} />
          <h2>Every value, back to its words</h2>
          <p className="muted">
            The model writes a script that calls your tools. All that the script saw is kept, so you can check a value
            against its source, correct it, and have the result recomputed.
          </p>
        </header>
        <section className="card welcome-sample">
          <h3>Try it with no account or key</h3>
          <p className="muted">
            A script reads made-up order notes on this computer, and asks you about the values that it is unsure of.
            {bytesToFetch > 0 && ` The first run downloads ${formatBytes(bytesToFetch)} of models.`}
          </p>
          <div className="row">
            <Button variant="primary" size="large" icon={Play} onClick={runSample}>
              Run the sample
            </Button>
            <Button size="large" icon={FolderOpen} onClick={chooseFolder}>
              Use my own folder
            </Button>
          </div>
        </section>
        <div className="card">
          {STEPS.map(({ icon: Icon, title, detail, route }) => (
            <button key={title} className="card-row welcome-step" onClick={() => navigate(route)}>
              <Icon />
              <strong>{title}</strong>
              <span className="grow truncate faint">{detail}</span>
              <ChevronRight />
            </button>
          ))}
        </div>
      </div>
    </div>
  );
}
