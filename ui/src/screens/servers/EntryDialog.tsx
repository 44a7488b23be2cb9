import { asApiError, call, useQuery, type ServerConfig, type ServerDetails } from "@/api";
import { navigate } from "@/app/routes";
import { Button, Dialog, Disclosure, Field, Input, Notice, Segmented, STAY_OPEN, TextArea } from "@/components";
import { forget, useRemembered } from "@/lib/useRemembered";
import { toEntry, toForm, type Entry, type EntryForm } from "./entryForm";
import { Seals, type Sealing } from "./Seals";
import { warnIfFleeting } from "./states";

export interface Draft {
  name: string;
  config: Entry;
  notes: string[];
}

type Unread = ServerDetails["unread"];

interface EntryDialogProps {
  draft: Draft;
  /** What could not be read of a saved entry. */
  unread?: Unread;
  editing?: boolean;
  /** The key that keeps what was typed, until it is saved or cancelled. */
  memory: string;
  /** The servers that were pasted with it. */
  following?: { count: number; next: () => void };
  /** The last one was saved, or all were cancelled. */
  onDone?: () => void;
  onClose: () => void;
}

function read(form: EntryForm, earlier: Entry): { config?: ServerConfig; problem?: string } {
  try {
    return { config: toEntry(form, earlier) as ServerConfig };
  } catch (thrown) {
    return { problem: asApiError(thrown).message };
  }
}

function readUnread(text: string) {
  try {
    return JSON.parse(text.trim() || "{}") as Unread;
  } catch {
    throw new Error("What could not be read is not valid JSON now. Correct it, or empty it.");
  }
}

/** A server's form, over the exact command that saving it will start. */
export function EntryDialog(props: EntryDialogProps) {
  const { draft, unread = {}, editing = false, memory, following, onDone, onClose } = props;
  const [name, setName] = useRemembered(`${memory} name`, draft.name);
  const { timeout: badTimeout, ...otherUnread } = unread;
  const asWritten = typeof badTimeout === "string" ? badTimeout : JSON.stringify(badTimeout);
  const [form, setForm] = useRemembered<EntryForm>(`${memory} form`, {
    ...toForm(draft.config),
    ...(badTimeout !== undefined && { timeout: asWritten }),
  });
  const hasUnread = Object.keys(otherUnread).length > 0;
  const unreadAtFirst = hasUnread ? JSON.stringify(otherUnread, null, 2) : "";
  const [unreadText, setUnreadText] = useRemembered(`${memory} unread`, unreadAtFirst);
  const [sealing, setSealing] = useRemembered<Sealing>(`${memory} sealing`, {});
  const { config, problem } = read(form, draft.config);
  const params = config && { config, name: editing ? draft.name : undefined, sealing };
  const preview = useQuery("preview_server", params, { keepPrevious: true }).data;
  const bind = (key: keyof EntryForm) => ({
    value: form[key],
    onValue: (value: string) => setForm({ ...form, [key]: value }),
  });
  const area = (key: keyof EntryForm) => ({
    ...bind(key),
    className: "mono",
    rows: Math.max(2, form[key].split("\n").length),
  });
  const isCommand = form.kind === "command";

  async function save() {
    if (!config) throw new Error(problem);
    const entry = { config, sealing, unread: readUnread(unreadText) };
    const newName = editing && name === draft.name ? name : name.trim();
    const saved = await call("save_server", { ...entry, name: editing ? draft.name : newName, replace: editing });
    warnIfFleeting([saved.secrets]);
    if (editing) await call("rename_server", { name: draft.name, to: newName });
    navigate({ screen: "servers", name: newName });
    if (!following) return finish();
    following.next();
    return STAY_OPEN;
  }
  function finish() {
    forget(memory);
    onDone?.();
  }

  const kinds = [
    { value: "command", label: "Command" },
    { value: "address", label: "Address" },
  ];
  return (
    <Dialog
      title={editing ? `Edit ${draft.name}` : `Add a server${following ? ` (${following.count} more to follow)` : ""}`}
      width={580}
      onClose={onClose}
      onCancel={finish}
      footer={following && <Button onClick={following.next}>Skip this one</Button>}
      submit={{ label: editing ? "Save" : isCommand ? "Add and start" : "Add and connect", run: save }}
    >
      <div className="server-form">
        {draft.notes.length > 0 && <Notice tone="warning">{draft.notes.join("\n")}</Notice>}
        <div className="row server-name">
          <Field label="Name">
            <Input value={name} onValue={setName} />
          </Field>
          <Segmented label="Reached by" options={kinds} {...bind("kind")} />
        </div>
        {editing && name !== draft.name && (
          <Notice>
            Scripts call tools by their server’s name, so saved ones that use {draft.name} need the new one.
          </Notice>
        )}
        {hasUnread && (
          <Field label="Could not be read" hint="The server starts once this is corrected or removed.">
            <TextArea
              className="mono"
              rows={unreadText.split("\n").length}
              value={unreadText}
              onValue={setUnreadText}
            />
          </Field>
        )}
        {isCommand ? (
          <>
            <Field label="Command">
              <Input className="mono" placeholder="npx" {...bind("command")} />
            </Field>
            <Field label="Arguments, one a line">
              <TextArea {...area("args")} />
            </Field>
            <Field label="Environment variables">
              <TextArea placeholder="API_KEY=value, or API_KEY=${MY_VARIABLE}" {...area("env")} />
            </Field>
          </>
        ) : (
          <>
            <Field label="Address">
              <Input className="mono" placeholder="https://example.com/mcp" {...bind("url")} />
            </Field>
            <Field label="Headers" hint="A server that uses OAuth needs none: you sign in afterwards.">
              <TextArea placeholder="Authorization: Bearer token" {...area("headers")} />
            </Field>
          </>
        )}
        <Disclosure summary="More settings" defaultOpen={badTimeout !== undefined}>
          <div className="server-fields">
            <Field label="What it offers, for the model">
              <Input {...bind("description")} />
            </Field>
            <Field label="Timeout in seconds">
              <Input placeholder="60" {...bind("timeout")} />
            </Field>
            {isCommand ? (
              <Field label="Working folder">
                <Input {...bind("cwd")} />
              </Field>
            ) : (
              <>
                <Field label="OAuth client id">
                  <Input {...bind("clientId")} />
                </Field>
                <Field label="OAuth client secret">
                  <Input type="password" {...bind("clientSecret")} />
                </Field>
                <Field label="OAuth redirect port">
                  <Input {...bind("callbackPort")} />
                </Field>
                <Field label="OAuth redirect address">
                  <Input placeholder="http://127.0.0.1/callback" {...bind("callbackUrl")} />
                </Field>
                <Field label="OAuth scopes">
                  <Input {...bind("scope")} />
                </Field>
              </>
            )}
          </div>
        </Disclosure>
      </div>
      {problem ? (
        <Notice tone="warning">{problem}</Notice>
      ) : (
        <div className="field server-preview">
          <p className="field-label">{isCommand ? "This will run on your machine, as you" : "This will be called"}</p>
          <pre className="well" role="group" aria-label="Preview" tabIndex={0}>
            {preview?.target || "…"}
          </pre>
          <Seals values={preview?.values ?? []} onChoose={(choice) => setSealing({ ...sealing, ...choice })} />
          {preview && preview.secrets.length > 0 && (
            <p className="field-hint">For the secret store: {preview.secrets.join(", ")}.</p>
          )}
        </div>
      )}
    </Dialog>
  );
}
