import { ArrowUp, FileText, ListPlus, Paperclip, Square, X } from "lucide-react";
import { useState, type ClipboardEvent } from "react";
import { call, pickFiles, useDroppedFiles, type Session } from "@/api";
import { useActions } from "@/app/actions";
import { navigate } from "@/app/routes";
import { attempt, Button, DropHint, ErrorNotice, IconButton } from "@/components";
import { fileName } from "@/lib/format";
import { asAttachment, attach, changeDraft, discardDraft, draftOf, NEW, useDraft } from "./drafts";
import { EffortPicker } from "./EffortPicker";
import { MessageInput } from "./MessageInput";
import { ModelPicker } from "./ModelPicker";
import { Instructions, useSessionSettings, WorkspacePicker } from "./SessionSettings";
import { useSlashCommands } from "./SlashCommands";

interface ComposerProps {
  /** Without it, the first message starts a session. */
  session?: Session;
  /** Given while there is something to stop. */
  onStop?: () => unknown;
  /** A turn is going on, so a message waits its turn. */
  queues?: boolean;
}

export function Composer({ session, onStop, queues }: ComposerProps) {
  const key = session?.id ?? NEW;
  const { text, attachments } = useDraft(key);
  const settings = useSessionSettings(session);
  const slash = useSlashCommands(key, settings.workspace);
  const [sending, setSending] = useState(false);
  const [picking, setPicking] = useState(false);
  const [error, setError] = useState<unknown>();

  const attachPaths = (paths: string[]) =>
    attach(
      key,
      paths.map((path) => ({ path })),
    );
  const pickAttachments = async () => attachPaths(await pickFiles("Attach files"));
  /** On the first screen, a folder is there to be read. */
  async function takeDropped(paths: string[]) {
    const areFolders = session ? [] : await Promise.all(paths.map((path) => call("is_folder", { path })));
    if (areFolders.includes(true)) navigate({ screen: "results", paths });
    else attachPaths(paths);
  }
  const hovering = useDroppedFiles((paths) => void attempt(() => takeDropped(paths)));
  useActions("Message", [
    { title: "Write a message", keys: "mod+l", run: () => document.getElementById("composer")?.focus() },
    { title: "Attach files", keys: "mod+u", run: pickAttachments },
    { title: "Change the model", keys: "mod+m", run: () => setPicking(true) },
  ]);

  const isEmpty = !text.trim() && attachments.length === 0;
  async function send() {
    if (isEmpty || sending) return;
    if (!settings.model) return setPicking(true);
    setSending(true);
    setError(undefined);
    try {
      const { model, effort, workspace, instructions } = settings;
      const place = session ? { session: session.id } : { model, effort, workspace, instructions };
      const sent = await call("send_message", { request: { ...place, text, attachments } });
      // The user may have typed on meanwhile.
      const now = draftOf(key);
      discardDraft(key);
      changeDraft(sent.session, {
        text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
        attachments: now.attachments.filter((one) => !attachments.includes(one)),
      });
      if (!session) navigate({ screen: "chat", session: sent.session });
    } catch (thrown) {
      setError(thrown);
    } finally {
      setSending(false);
    }
  }

  function attachPasted(event: ClipboardEvent) {
    const files = [...event.clipboardData.files];
    if (files.length === 0) return;
    event.preventDefault();
    void attempt(async () => attach(key, await Promise.all(files.map(asAttachment))));
  }

  return (
    <>
      {error !== undefined && <ErrorNotice error={error} />}
      <div className="composer">
        {slash.view}
        {attachments.length > 0 && (
          <div className="attachments">
            {attachments.map((one, index) => {
              const name = "path" in one ? fileName(one.path) : one.name;
              const remove = () => changeDraft(key, { attachments: attachments.toSpliced(index, 1) });
              return (
                <span key={index} className="chip">
                  <FileText />
                  <span className="truncate">{name}</span>
                  <IconButton size="small" icon={X} label={`Remove ${name}`} onClick={remove} />
                </span>
              );
            })}
          </div>
        )}
        <MessageInput
          id="composer"
          label="Message"
          placeholder={
            queues ? "Add a message to the queue" : "Ask anything, or type / for skills, scripts and prompts"
          }
          value={text}
          onValue={(text) => changeDraft(key, { text })}
          onSend={send}
          onPaste={attachPasted}
          {...slash.inputProps}
        />
        <div className="composer-bar">
          <IconButton size="small" icon={Paperclip} label="Attach files" keys="mod+u" onClick={pickAttachments} />
          <Instructions value={settings.instructions} onValue={settings.setInstructions} />
          <WorkspacePicker value={settings.workspace} onValue={settings.setWorkspace} />
          <span className="grow" />
          <EffortPicker model={settings.model} value={settings.effort} onValue={settings.setEffort} />
          <ModelPicker value={settings.model} onValue={settings.setModel} open={picking} onOpen={setPicking} />
          {onStop && (
            <Button size="small" icon={Square} keys="escape" onClick={onStop}>
              Stop
            </Button>
          )}
          {!(onStop && isEmpty) && (
            <IconButton
              size="small"
              variant="primary"
              icon={queues ? ListPlus : ArrowUp}
              label={queues ? "Queue" : "Send"}
              keys="enter"
              disabled={isEmpty}
              busy={sending}
              onClick={send}
            />
          )}
        </div>
      </div>
      {hovering && <DropHint>{session ? "Drop to attach" : "Drop to attach files, or to read a folder"}</DropHint>}
    </>
  );
}
