// Scripts with no chat model: write one, run it, look at its trace, and save it under a name.
import { useCallback } from "react";
import { useQuery, type SavedScript } from "@/api";
import { useActions } from "@/app/actions";
import { navigate, type RouteOf } from "@/app/routes";
import { useIsNarrow } from "@/app/useIsNarrow";
import { Loaded, Loading, Panes, Screen } from "@/components";
import { Inspector } from "../inspector";
import { draftOf, UNSAVED, useDraft } from "./drafts";
import { Editor } from "./Editor";
import { inputNames, readInputs } from "./inputs";
import { ScriptList } from "./ScriptList";
import "./scripts.css";

export default function ScriptsScreen(route: RouteOf<"scripts">) {
  const scripts = useQuery("saved_scripts", {}, { on: ["scripts"] });
  return (
    <Screen title="Scripts">
      <Loaded query={scripts}>{(saved) => <Desk {...route} scripts={saved} isFresh={!scripts.isFetching} />}</Loaded>
    </Screen>
  );
}

function Desk({ name, run, scripts, isFresh }: RouteOf<"scripts"> & { scripts: SavedScript[]; isFresh: boolean }) {
  const saved = scripts.find((script) => script.name === name);
  const code = useDraft(saved?.name ?? UNSAVED).code ?? saved?.code ?? "";
  useActions("Scripts", [
    { title: "New script", run: () => navigate({ screen: "scripts" }) },
    ...scripts.map(({ name }) => ({
      title: `Open the script ${name}`,
      run: () => navigate({ screen: "scripts", name }),
    })),
  ]);

  const showsList = !useIsNarrow() || run === undefined;
  const isArriving = name !== undefined && !saved && !isFresh;
  const editor = isArriving ? <Loading /> : <Editor key={saved?.name} saved={saved} code={code} run={run} />;
  const close = useCallback(() => navigate({ screen: "scripts", name }), [name]);
  const edits = useCallback(() => {
    const { code: script = saved?.code ?? "", inputs } = draftOf(saved?.name ?? UNSAVED);
    return script.trim() ? { script, inputs: readInputs(inputNames(script), inputs) } : {};
  }, [saved]);
  return (
    <Panes
      id="scripts"
      panes={[
        showsList && {
          id: "list",
          size: 180,
          minSize: 120,
          content: <ScriptList scripts={scripts} name={saved?.name} run={run} />,
        },
        { id: "editor", minSize: 260, content: editor },
        run !== undefined && {
          id: "run",
          size: showsList ? "44%" : "52%",
          minSize: 320,
          content: <Inspector run={run} scriptInView={code} edits={edits} onClose={close} />,
        },
      ]}
    />
  );
}
