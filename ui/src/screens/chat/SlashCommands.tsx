// The servers' prompts, offered while a message starts with a slash.
import { useId, useState, type ComponentProps } from "react";
import { call, useQuery, type ServerPrompt } from "@/api";
import { attempt, Dialog, Field, Input } from "@/components";
import { changeDraft, useDraft } from "./drafts";

const MOST_SHOWN = 30;

const commandOf = ({ server, name }: ServerPrompt) => `/${server}:${name}`;

/** `inputProps` go on the message's field, and `view` beside it. A chosen prompt's text replaces the draft. */
export function useSlashCommands(draft: string, folder?: string) {
  const id = useId();
  const { text } = useDraft(draft);
  const prompts = useQuery("server_prompts", {}, { on: ["servers"] }).data ?? [];
  const [steps, setSteps] = useState(0);
  const [dismissed, setDismissed] = useState<string>();
  const [asking, setAsking] = useState<ServerPrompt>();

  const typed = text === dismissed ? undefined : /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  const matches = (prompt: ServerPrompt) => typed !== undefined && commandOf(prompt).toLowerCase().includes(typed);
  const shown = prompts.filter(matches).slice(0, MOST_SHOWN);
  const active = Math.min(steps, shown.length - 1);

  async function insert({ server, name }: ServerPrompt, values: Record<string, string>) {
    changeDraft(draft, { text: await call("server_prompt_text", { server, name, arguments: values, folder }) });
  }
  function choose(prompt: ServerPrompt) {
    setSteps(0);
    if (prompt.arguments.length > 0) setAsking(prompt);
    else void attempt(() => insert(prompt, {}));
  }

  const inputProps: Omit<ComponentProps<"textarea">, "value"> = {
    "aria-controls": shown.length > 0 ? id : undefined,
    "aria-activedescendant": shown.length > 0 ? `${id}-${active}` : undefined,
    onKeyDown(event) {
      const prompt = shown[active];
      if (!prompt) return;
      const act = {
        ArrowDown: () => setSteps((active + 1) % shown.length),
        ArrowUp: () => setSteps((active + shown.length - 1) % shown.length),
        Enter: () => choose(prompt),
        Tab: () => choose(prompt),
        Escape: () => setDismissed(text),
      }[event.key];
      if (act) event.preventDefault();
      act?.();
    },
  };

  const view = asking ? (
    <PromptArguments prompt={asking} onDone={(values) => insert(asking, values)} onClose={() => setAsking(undefined)} />
  ) : (
    shown.length > 0 && (
      <div id={id} className="popover slash-commands" role="listbox" aria-label="Prompts" tabIndex={0}>
        {shown.map((prompt, index) => (
          <div
            key={commandOf(prompt)}
            id={`${id}-${index}`}
            ref={(row) => void (index === active && row?.scrollIntoView({ block: "nearest" }))}
            className="menu-item"
            role="option"
            aria-selected={index === active}
            data-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => choose(prompt)}
          >
            <code>{commandOf(prompt)}</code>
            <span className="grow truncate small faint">{prompt.description}</span>
          </div>
        ))}
      </div>
    )
  );
  return { isOffered: prompts.length > 0, inputProps, view };
}

interface PromptArgumentsProps {
  prompt: ServerPrompt;
  onDone: (values: Record<string, string>) => unknown;
  onClose: () => void;
}

function PromptArguments({ prompt, onDone, onClose }: PromptArgumentsProps) {
  const [values, setValues] = useState(new Map<string, string>());
  const given = Object.fromEntries([...values].filter(([, value]) => value));
  const isComplete = prompt.arguments.every(({ name, required }) => !required || values.get(name));
  return (
    <Dialog
      title={commandOf(prompt)}
      description={prompt.description}
      onClose={onClose}
      submit={{ label: "Insert", disabled: !isComplete, run: () => onDone(given) }}
    >
      {prompt.arguments.map(({ name, description, required }) => (
        <Field key={name} label={required ? name : `${name} (optional)`} hint={description}>
          <Input value={values.get(name) ?? ""} onValue={(value) => setValues(new Map(values).set(name, value))} />
        </Field>
      ))}
    </Dialog>
  );
}
