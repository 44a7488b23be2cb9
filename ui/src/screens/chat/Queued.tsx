import { Clock, Undo2 } from "lucide-react";
import { useState } from "react";
import { call, type Attachment, type MessageView } from "@/api";
import { Button, IconButton } from "@/components";
import { addText, asAttachment, attach } from "./drafts";

/** Of a file, only its text was saved. */
async function reattached(attachment: Attachment) {
  if (attachment.type === "image") return { name: attachment.name, data: attachment.image.data };
  const { text } = await call("source", { id: attachment.source });
  return asAttachment(new File([text], attachment.name.replace(/(\.txt)?$/, ".txt")));
}

/** Messages that are saved and wait for the model's next request. */
export function Queued({ session, messages, busy }: { session: string; messages: MessageView[]; busy: boolean }) {
  // Those that waited while no turn ran are passed over by a turn that starts a branch.
  const [leftOver, setLeftOver] = useState<MessageView[]>([]);
  if (!busy && leftOver !== messages) setLeftOver(messages);
  const isQueued = (id: string) => busy && !leftOver.some((message) => message.id === id);
  async function takeBack(id: string) {
    const { body } = await call("message", { id });
    if (body.type !== "user") return;
    // Withdrawing erases the files' saved text, so that is read first.
    const attachments = await Promise.all(body.attachments.map(reattached));
    await call("withdraw_message", { id });
    addText(session, body.text);
    attach(session, attachments);
    document.getElementById("composer")?.focus();
  }
  if (messages.length === 0) return null;
  return (
    <ul className="queued" aria-label="Queued messages">
      {messages.map(({ id, body }, index) => (
        <li key={id} className="row">
          <Clock />
          <span className="small faint">{isQueued(id) ? "Queued" : "Not sent"}</span>
          <span className="grow truncate">
            {body.type === "user" &&
              [body.text.slice(0, 300), ...body.attachments.map(({ name }) => name)].filter(Boolean).join(", ")}
          </span>
          {!busy && index === 0 && (
            <Button size="small" onClick={() => call("retry_turn", { session })}>
              Send now
            </Button>
          )}
          <IconButton size="small" icon={Undo2} label="Take back" onClick={() => takeBack(id)} />
        </li>
      ))}
    </ul>
  );
}
