import { Play, Square } from "lucide-react";
import { useState } from "react";
import { call, type TriedTool } from "@/api";
import { navigate } from "@/app/routes";
import { Badge, Button, CopyButton, ErrorNotice, Progress, Segmented, TextArea } from "@/components";
import { Code } from "@/components/Code";
import { Prompts } from "@/components/Prompt";
import { SchemaForm } from "@/components/SchemaForm";
import { formatDuration } from "@/lib/format";
import { indentJson } from "@/lib/jsonText";
import { readForm, schemaFields } from "@/lib/schemaFields";
import { useOnce } from "@/lib/useOnce";
import { tryTool, useTries } from "./tries";

interface TryItProps {
  /** Without it, `tool` is one of Readback's own. */
  server?: string;
  tool: string;
  /** Its name in scripts, if that is another. */
  id?: string;
  /** Tells apart the forms that call one tool. */
  subject?: string;
  schema: unknown;
  action: string;
}

/** Calls a tool from a form made of its schema. The call passes the gate, so it may ask first. */
export function TryIt({ server, tool, id = tool, subject, schema, action }: TryItProps) {
  const [mode, setMode] = useState<"form" | "json">("form");
  const [json, setJson] = useState(() => readForm(schema, schemaFields(schema), {}).json);
  const form = JSON.stringify([server, tool, subject]);
  const { running, started, progress, result, error } = useTries((tries) => tries[form]) ?? {};

  const { once, resting } = useOnce();
  function run(written: string) {
    setJson(written);
    return !running && once(written, () => tryTool(form, id, { server, tool, arguments: written }));
  }

  const buttons = (
    <div className="row">
      <Button
        variant="primary"
        icon={Play}
        busy={resting || running}
        {...(mode === "form" ? { type: "submit" } : { onClick: () => void run(json) })}
      >
        {action}
      </Button>
      {started && (
        <Button icon={Square} onClick={() => call("stop_run", { run: started.run })}>
          Stop
        </Button>
      )}
      {progress?.total != null && <Progress label="Progress" value={progress.done / progress.total} />}
    </div>
  );
  return (
    <section className="stack server-try" aria-label="Try it">
      <div className="row">
        <h3 className="grow">Try it</h3>
        <Segmented
          label="Write the arguments as"
          value={mode}
          onValue={setMode}
          options={[
            { value: "form", label: "Form" },
            { value: "json", label: "JSON" },
          ]}
        />
      </div>
      <div hidden={mode !== "form"}>
        <SchemaForm schema={schema} onChange={setJson} onSubmit={(_, written) => run(written)}>
          {mode === "form" && buttons}
        </SchemaForm>
      </div>
      {mode === "json" && (
        <>
          <TextArea className="mono" aria-label="Arguments" value={json} onValue={setJson} />
          {buttons}
        </>
      )}
      {started && <Prompts session={started.session} />}
      {error !== undefined && <ErrorNotice error={error} />}
      {result && <Answer result={result} />}
    </section>
  );
}

function isJsonDocument(text: string) {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

function Answer({ result: { text, images, isError, ms, session, run } }: { result: TriedTool }) {
  const isJson = isJsonDocument(text);
  return (
    <>
      <div className="row" role="status">
        <Badge tone={isError ? "danger" : "success"}>{isError ? "The tool reported an error" : "Done"}</Badge>
        <span className="grow small faint">{formatDuration(ms)}</span>
        <CopyButton text={text} label="Copy the result" />
        <Button size="small" variant="ghost" onClick={() => navigate({ screen: "chat", session, run })}>
          Inspect
        </Button>
      </div>
      {text && (
        <div className="well">
          <Code
            label="Result"
            value={isJson ? indentJson(text) : text}
            language={isJson ? "json" : "text"}
            wrap
            maxHeight={360}
          />
        </div>
      )}
      {images.map(({ data, mimeType }, index) => (
        <img key={index} className="server-image" alt="Returned by the tool" src={`data:${mimeType};base64,${data}`} />
      ))}
    </>
  );
}
