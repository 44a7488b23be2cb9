import { Cloud, MessageCircleQuestion, ShieldQuestion, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { call, type Ask, type Decision, type Origin, type Prompt, type PromptAnswer } from "@/api";
import { useActions } from "@/app/actions";
import { loadedOnUse } from "@/lib/loadedOnUse";
import { formatCount, plural } from "@/lib/format";
import { Button } from "./Button";
import { Badge } from "./Indicators";
import { AskedCalls } from "./PromptCalls";
import { attempt } from "./Toasts";
import { useInView } from "./useInView";
import "./Prompt.css";

const SchemaForm = loadedOnUse(async () => ({ default: (await import("./SchemaForm")).SchemaForm }));

const KEYS: Record<Decision, string> = { once: "alt+y", run: "alt+r", session: "alt+s", always: "alt+a", no: "alt+n" };

interface PromptCardProps {
  prompt: Prompt;
  /** How many questions are in line behind it. */
  waiting: number;
  /** Given where the card stands outside its session. */
  sessionTitle?: string;
}

export default function PromptCard({ prompt: { id, ask, choices }, waiting, sessionTitle }: PromptCardProps) {
  const { card, isArmed, isInView } = useInView();
  const isOffered = (decision: Decision) => isArmed && (isInView || decision === "no");

  const answer = (given: PromptAnswer) => call("answer_prompt", { id, answer: given });
  const submitsForm = (decision: Decision) => ask.type === "form" && decision !== "no";
  const keysOf = (decision: Decision) => (submitsForm(decision) ? undefined : KEYS[decision]);
  useActions(
    "Question",
    choices.map((decision) => ({
      title: wordFor(decision, ask),
      keys: keysOf(decision),
      whileTyping: true,
      deliberate: true,
      enabled: isOffered(decision) && keysOf(decision) !== undefined,
      run: () => answer({ decision }),
    })),
  );

  const buttons = (
    <div className="prompt-answers">
      {choices.map((decision, index) => (
        <Button
          key={decision}
          size="small"
          variant={index === 0 ? "primary" : undefined}
          type={submitsForm(decision) ? "submit" : "button"}
          keys={index === 0 || decision === "no" ? keysOf(decision) : undefined}
          disabled={!isOffered(decision)}
          onClick={submitsForm(decision) ? undefined : () => answer({ decision })}
        >
          {wordFor(decision, ask)}
        </Button>
      ))}
    </div>
  );

  const { icon: Icon, title, body } = describe(ask);
  return (
    <section ref={card} className="prompt" aria-label="Question">
      <header role="alert">
        <Icon />
        <div className="grow">
          <h2>{title}</h2>
          {sessionTitle && <p className="small truncate">In the session “{sessionTitle}”</p>}
        </div>
        {waiting > 0 && <Badge tone="warning">{formatCount(waiting)} more waiting</Badge>}
      </header>
      {body && (
        <div className="prompt-body" tabIndex={0}>
          {body}
          {ask.type === "form" && (
            <SchemaForm
              schema={ask.schema}
              onSubmit={(content) => attempt(() => answer({ decision: "once", content } as PromptAnswer))}
            >
              {buttons}
            </SchemaForm>
          )}
        </div>
      )}
      {ask.type !== "form" && buttons}
    </section>
  );
}

function describe(ask: Ask): { icon: LucideIcon; title: ReactNode; body?: ReactNode } {
  switch (ask.type) {
    case "calls":
      return {
        icon: ShieldQuestion,
        title: (
          <>
            Run <code>{ask.server ? ask.tool.replace(/^mcp__.+?__/, "") : ask.tool}</code>
            {ask.server ? ` on the server “${ask.server}”` : " in the workspace"}
            {ask.calls.length > 1 && `, ${plural(ask.calls.length, "time")}`}?
          </>
        ),
        body: (
          <>
            {ask.replay && <p>The record holds no success for this, so the replay would do it for real.</p>}
            <AskedCalls calls={ask.calls} />
          </>
        ),
      };
    case "hosted":
      return {
        icon: Cloud,
        title: `Send text to ${ask.reader.split("/")[0]}?`,
        body: (
          <>
            <p>
              <code>{ask.reader}</code> is a hosted reader. Text from here may leave this computer:
            </p>
            <ul>
              {ask.origins.map((origin) => (
                <li key={origin.type + origin.name}>{nameOf(origin)}</li>
              ))}
            </ul>
          </>
        ),
      };
    case "form":
      return { icon: MessageCircleQuestion, title: `The server “${ask.server}” asks`, body: <p>{ask.message}</p> };
    case "confirm":
      return { icon: MessageCircleQuestion, title: ask.message };
  }
}

const nameOf = ({ type, name }: Origin) => (type === "path" ? name : `The ${type} “${name}”`);

function wordFor(decision: Decision, ask: Ask): string {
  if (ask.type === "form") return decision === "no" ? "Decline" : "Send";
  if (ask.type === "confirm") return decision === "no" ? "No" : ask.action;
  const count = ask.type === "calls" ? ask.calls.length : 1;
  const isShell = ask.type === "calls" && ask.server === null && ask.tool === "bash";
  return {
    once: count > 1 ? `Allow these ${formatCount(count)}` : "Allow once",
    run: "Allow for this run",
    session: "Allow for this session",
    always: isShell ? `Always allow ${count > 1 ? "these commands" : "this command"}` : "Always allow",
    no: "Deny",
  }[decision];
}
