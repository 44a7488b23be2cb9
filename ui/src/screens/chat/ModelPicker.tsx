import { Command } from "cmdk";
import { Check, ChevronDown, Plus } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { useQuery, type ModelInfo } from "@/api";
import { navigate } from "@/app/routes";
import { attempt, Button, ErrorNotice } from "@/components";
import { formatCompact } from "@/lib/format";

/** A provider may list hundreds. Typing narrows them. */
const MOST_SHOWN = 80;

interface ModelPickerProps {
  value?: string;
  onValue: (model: string) => unknown;
  open: boolean;
  onOpen: (open: boolean) => void;
}

export function ModelPicker({ value, onValue, open, onOpen }: ModelPickerProps) {
  function choose(model: string) {
    onOpen(false);
    void attempt(() => onValue(model));
  }
  return (
    <Popover.Root open={open} onOpenChange={onOpen}>
      <Popover.Trigger asChild>
        <Button className="shrinks" size="small" variant="ghost" title={value} aria-label={value && `Model: ${value}`}>
          <span className="truncate">{value?.slice(value.indexOf("/") + 1) ?? "Choose a model"}</span>
          <ChevronDown />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover model-picker"
          aria-label="Models"
          side="top"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            document.getElementById("composer")?.focus();
          }}
        >
          <Models current={value} onChoose={choose} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

const referenceOf = ({ provider, id }: ModelInfo) => `${provider}/${id}`;

function Models({ current, onChoose }: { current?: string; onChoose: (model: string) => void }) {
  const { data: models, error, isPending } = useQuery("usable_models", { kind: "chat" }, { on: ["settings"] });
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const matching = (models ?? []).filter((model) =>
    words.every((word) => `${referenceOf(model)} ${model.name}`.toLowerCase().includes(word)),
  );
  return (
    <Command label="Models" shouldFilter={false} loop vimBindings={false} defaultValue={current}>
      <Command.Input placeholder="Find a model" value={search} onValueChange={setSearch} />
      {error && <ErrorNotice error={error} />}
      {models && matching.length === 0 && (
        <p className="padded muted">{models.length === 0 ? "No chat model is set up yet." : "No model matches."}</p>
      )}
      <Command.List>
        {matching.slice(0, MOST_SHOWN).map((model) => {
          const reference = referenceOf(model);
          return (
            <Command.Item key={reference} value={reference} className="menu-item" onSelect={() => onChoose(reference)}>
              <Check style={{ visibility: reference === current ? "visible" : "hidden" }} />
              <span className="grow truncate">{model.name}</span>
              <span className="small faint">
                {model.provider}
                {model.contextWindow !== null && ` · ${formatCompact(model.contextWindow)}`}
              </span>
            </Command.Item>
          );
        })}
        {!isPending && (
          <Command.Item className="menu-item" onSelect={() => navigate({ screen: "settings", section: "providers" })}>
            <Plus />
            Add a provider or a local model…
          </Command.Item>
        )}
      </Command.List>
    </Command>
  );
}
