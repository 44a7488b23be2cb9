import { FileText, Pencil } from "lucide-react";
import { useState, type ReactNode } from "react";
import { create } from "zustand";
import { call, type Attachment, type MessageBody, type MessageView } from "@/api";
import { attempt, Button, CopyButton, Disclosure, IconButton } from "@/components";
import { formatBytes } from "@/lib/format";
import { useConversation, type Conversation } from "./conversation";
import { MessageInput } from "./MessageInput";
import { Picture, useWhole } from "./parts";

const FOLDED_CHARACTERS = 1500;

/** The text of each edit under way. It lives outside its row, which is dropped when it scrolls out of view. */
const useEdits = create<Record<string, string | undefined>>(() => ({}));

async function startEditing(message: MessageView) {
  const { body } = message.abridged ? await call("message", { id: message.id }) : message;
  if (body.type === "user") useEdits.setState({ [message.id]: body.text });
}

function stopEditing(id: string) {
  useEdits.setState({ [id]: undefined });
  document.getElementById("composer")?.focus();
}

/** Goes to the edit that is under way, or else starts one of the user's last message. */
export async function editLastMessage({ store, reveal, loadEarlier }: Conversation) {
  const underWay = store.getState().messages.findLast(({ id }) => useEdits.getState()[id] !== undefined);
  const last = () => store.getState().messages.findLast(({ body }) => body.type === "user");
  while (!last() && (await loadEarlier()));
  const message = underWay ?? last();
  if (!message) return;
  if (!underWay) await startEditing(message);
  reveal(message.id);
  document.getElementById(`edit-${message.id}`)?.focus({ preventScroll: true });
}

interface UserMessageProps {
  message: MessageView;
  body: Extract<MessageBody, { type: "user" }>;
  branches: ReactNode;
}

export function UserMessage({ message, body: brief, branches }: UserMessageProps) {
  const isLong = brief.text.length > FOLDED_CHARACTERS;
  const whole = useWhole(message, isLong || brief.attachments.some(({ type }) => type === "image"))?.body;
  const { text, attachments } = whole?.type === "user" ? whole : brief;
  const editing = useEdits((edits) => edits[message.id] !== undefined);
  return (
    <article className="message sent" aria-label="Your message">
      {attachments.length > 0 && (
        <div className="attachments">
          {attachments.map((attachment, index) => (
            <Attached key={index} attachment={attachment} />
          ))}
        </div>
      )}
      {editing ? (
        <Editor replaces={message.id} />
      ) : (
        <>
          {text && <div className="bubble typed">{isLong ? <Folded text={text} /> : text}</div>}
          <footer>
            <span className="on-hover">
              <CopyButton label="Copy the message" text={text} />
              <IconButton size="small" icon={Pencil} label="Edit and resend" onClick={() => startEditing(message)} />
            </span>
            {branches}
          </footer>
        </>
      )}
    </article>
  );
}

function Folded({ text }: { text: string }) {
  const splitsPair = (text.codePointAt(FOLDED_CHARACTERS - 1) ?? 0) > 0xffff;
  const cut = FOLDED_CHARACTERS - Number(splitsPair);
  return (
    <>
      {text.slice(0, cut)}
      <Disclosure summary="The rest">{text.slice(cut)}</Disclosure>
    </>
  );
}

function Attached({ attachment }: { attachment: Attachment }) {
  if (attachment.type === "image") return <Picture image={attachment.image} name={attachment.name} />;
  const { name, bytes, whole, source } = attachment;
  return (
    <span className="chip" title={whole ? source : `The model got its start, and reads the rest from ${source}`}>
      <FileText />
      <span className="truncate">{name}</span>
      <span className="faint">
        {formatBytes(bytes)}
        {!whole && ", saved as a source"}
      </span>
    </span>
  );
}

function Editor({ replaces }: { replaces: string }) {
  const { session } = useConversation();
  const text = useEdits((edits) => edits[replaces] ?? "");
  const [sending, setSending] = useState(false);
  async function resend() {
    if (sending) return;
    setSending(true);
    if (await attempt(() => call("send_message", { request: { session, text, replaces } }))) stopEditing(replaces);
    setSending(false);
  }
  return (
    <div className="composer">
      <MessageInput
        id={`edit-${replaces}`}
        label="Edited message"
        value={text}
        onValue={(text) => useEdits.setState({ [replaces]: text })}
        onSend={resend}
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          event.preventDefault();
          stopEditing(replaces);
        }}
      />
      <div className="composer-bar">
        <span className="grow truncate small faint">The old version stays, as a branch.</span>
        <Button size="small" onClick={() => stopEditing(replaces)}>
          Cancel
        </Button>
        <Button size="small" variant="primary" busy={sending} onClick={resend}>
          Resend
        </Button>
      </div>
    </div>
  );
}
