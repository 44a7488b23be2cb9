// What a message that starts with a slash offers: skills, saved scripts and the servers' prompts.
import { useId, useState, type ComponentProps, type ReactNode } from "react";
import { call, useQuery, type ServerPrompt } from "@/api";
import { attempt, Dialog, Field, Input } from "@/components";
import { loadedOnUse } from "@/lib/loadedOnUse";
import { changeDraft, NEW, useDraft } from "./drafts";

const MOST_SHOWN = 30;

const RunDialog = loadedOnUse(() => import("../scripts/RunDialog"));

interface Offer {
  command: string;
  description: string | null;
  choose: () => unknown;
}

const commandOf = ({ server, name }: ServerPrompt) => `/${server}:${name}`;

/** `inputProps` go on the message's field, and `view` beside it. What is chosen replaces the draft. */
export function useSlashCommands(draft: string, folder?: string) {
  const id = useId();
  const { text } = useDraft(draft);
  const [steps, setSteps] = useState(0);
  const [dismissed, setDismissed] = useState<string>();
  const [dialog, setDialog] = useState<ReactNode>();
  const close = () => setDialog(undefined);
  const write = (text: string) => changeDraft(draft, { text });

  const prompts = useQuery("server_prompts", {}, { on: ["servers"] }).data ?? [];
  const scripts = useQuery("saved_scripts", {}, { on: ["scripts"] }).data ?? [];
  // Skills are files, so each slash looks again.
  const skills = useQuery("skills", text.startsWith("/") ? { workspace: folder } : undefined).data ?? [];

  async function insert({ server, name }: ServerPrompt, values: Record<string, string>) {
    write(await call("server_prompt_text", { server, name, arguments: values, folder }));
  }
  const offers: Offer[] = [
    ...skills
      .filter(({ problem }) => problem === null)
      .map(({ name, description }) => ({
        command: `/skill:${name}`,
        description,
        choose: () => write(`Use the skill "${name}". `),
      })),
    ...scripts.map((script) => ({
      command: `/script:${script.name}`,
      description: "Runs here, with no chat model",
      choose: () =>
        setDialog(
          <RunDialog
            script={script}
            session={draft === NEW ? undefined : draft}
            workspace={folder}
            onStarted={() => write("")}
            onClose={close}
          />,
        ),
    })),
    ...prompts.map((prompt) => ({
      command: commandOf(prompt),
      description: prompt.description,
      choose: () =>
        prompt.arguments.length > 0
          ? setDialog(<PromptArguments prompt={prompt} onDone={(values) => insert(prompt, values)} onClose={close} />)
          : insert(prompt, {}),
    })),
  ];

  const typed = text === dismissed ? undefined : /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  const matches = ({ command }: Offer) => typed !== undefined && command.toLowerCase().includes(typed);
  const shown = offers.filter(matches).slice(0, MOST_SHOWN);
  const active = Math.min(steps, shown.length - 1);

  function choose(offer: Offer) {
    setSteps(0);
    void attempt(async () => offer.choose());
  }

  const inputProps: Omit<ComponentProps<"textarea">, "value"> = {
    "aria-controls": shown.length > 0 ? id : undefined,
    "aria-activedescendant": shown.length > 0 ? `${id}-${active}` : undefined,
    onKeyDown(event) {
      const offer = shown[active];
      if (!offer) return;
      const act = {
        ArrowDown: () => setSteps((active + 1) % shown.length),
        ArrowUp: () => setSteps((active + shown.length - 1) % shown.length),
        Enter: () => choose(offer),
        Tab: () => choose(offer),
        Escape: () => setDismissed(text),
      }[event.key];
      if (act) event.preventDefault();
      act?.();
    },
  };

  const view =
    dialog ??
    (shown.length > 0 && (
      <div id={id} className="popover slash-commands" role="listbox" aria-label="Commands" tabIndex={0}>
        {shown.map((offer, index) => (
          <div
            key={offer.command}
            id={`${id}-${index}`}
            ref={(row) => void (index === active && row?.scrollIntoView({ block: "nearest" }))}
            className="menu-item"
            role="option"
            aria-selected={index === active}
            data-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => choose(offer)}
          >
            <code>{offer.command}</code>
            <span className="grow truncate small faint">{offer.description}</span>
          </div>
        ))}
      </div>
    ));
  return { inputProps, view };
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
