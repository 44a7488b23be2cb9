import { ChevronLeft, ChevronRight, RotateCw, Square } from "lucide-react";
import { memo, type ReactNode } from "react";
import { call, type MessageBody, type MessageView } from "@/api";
import { navigate } from "@/app/routes";
import { Button, CopyButton, Disclosure, IconButton, Notice } from "@/components";
import { Markdown } from "@/components/Markdown";
import { useConversation, useTranscript } from "./conversation";
import { Picture, Reasoning, Spent } from "./parts";
import { UserMessage } from "./UserMessage";

type Body<Type> = Extract<MessageBody, { type: Type }>;

interface MessageRowProps {
  message: MessageView;
  /** The first message of the answer that this one belongs to. */
  reply?: MessageView;
  isLast: boolean;
}

export const MessageRow = memo(function MessageRow({ message, reply = message, isLast }: MessageRowProps) {
  const { body } = message;
  const branches = <Branches message={message} />;
  switch (body.type) {
    case "user":
      return <UserMessage message={message} body={body} branches={branches} />;
    case "assistant":
      return <Reply body={body} first={reply.id} branches={message.alternatives.length > 0 && branches} />;
    case "interrupted":
      return <Interruption body={body} isLast={isLast} branches={branches} />;
    case "summary":
      return (
        <Disclosure summary="The messages above were summarised for the model">
          <div className="aside">
            <Markdown text={body.text} />
          </div>
        </Disclosure>
      );
    case "corrections":
    case "replay":
      return (
        <Disclosure summary={`The model was told of your ${body.type === "replay" ? "run" : body.type}`}>
          <p className="aside typed">{body.text}</p>
        </Disclosure>
      );
    default:
      return <Notice>{body.text}</Notice>;
  }
});

const useIsBusy = () => useTranscript((state) => state.turn !== null);

function Reply({ body, first, branches }: { body: Body<"assistant">; first: string; branches: ReactNode }) {
  const { session } = useConversation();
  const busy = useIsBusy();
  const words = () => body.blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n");
  return (
    <article className="message reply" aria-label="Reply">
      {body.blocks.map((block, index) => {
        if (block.type === "text") return <Markdown key={index} text={block.text} />;
        if (block.type === "reasoning") return <Reasoning key={index} text={block.text} />;
        return block.type === "image" && <Picture key={index} image={block} name="Image" />;
      })}
      {body.hitOutputLimit && <Notice>The model reached its output limit here. Ask it to go on.</Notice>}
      {(body.totals || branches) && (
        <footer>
          {branches}
          {body.totals && (
            <>
              <CopyButton label="Copy the reply" text={words} />
              <IconButton
                size="small"
                icon={RotateCw}
                label="Ask again, as a branch"
                disabled={busy}
                onClick={() => call("retry_turn", { session, replaces: first })}
              />
              <span className="truncate">{body.model}</span>
              <Spent totals={body.totals} />
            </>
          )}
        </footer>
      )}
    </article>
  );
}

function Interruption({ body, isLast, branches }: { body: Body<"interrupted">; isLast: boolean; branches: ReactNode }) {
  const { session } = useConversation();
  const { code, message } = body.error;
  const stopped = code === "cancelled";
  const retry = !useIsBusy() && isLast && (
    <Button size="small" onClick={() => call("retry_turn", { session })}>
      {stopped || code === "interrupted" ? "Go on" : "Try again"}
    </Button>
  );
  const toSettings = ["settings", "unauthorized", "quota_spent"].includes(code) && (
    <Button size="small" onClick={() => navigate({ screen: "settings", section: "providers" })}>
      Open Settings
    </Button>
  );
  return (
    <article className="message reply" aria-label="Unfinished reply">
      {body.text && <Markdown text={body.text} />}
      {!stopped && (
        <Notice
          tone="danger"
          actions={
            <>
              {toSettings}
              {retry}
            </>
          }
        >
          {message}
        </Notice>
      )}
      <footer>
        {branches}
        {stopped && (
          <span className="row">
            <Square /> Stopped {retry}
          </span>
        )}
        <Spent totals={body.totals} />
      </footer>
    </article>
  );
}

/** Steps through the versions of a message where the conversation forks. */
function Branches({ message: { id, alternatives } }: { message: MessageView }) {
  const { switchBranch } = useConversation();
  const busy = useIsBusy();
  const place = alternatives.indexOf(id);
  if (place < 0) return null;
  const step = (through: string | undefined) => ({
    size: "small" as const,
    disabled: busy || !through,
    onClick: () => through && switchBranch(through),
  });
  return (
    <span className="branches numeric">
      <IconButton icon={ChevronLeft} label="Previous branch" {...step(alternatives[place - 1])} />
      {place + 1} / {alternatives.length}
      <IconButton icon={ChevronRight} label="Next branch" {...step(alternatives[place + 1])} />
    </span>
  );
}
