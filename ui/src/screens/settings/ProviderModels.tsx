import { Plus } from "lucide-react";
import { useState } from "react";
import { call, type ModelInfo, type ModelKind, type ProviderStatus } from "@/api";
import { attempt, Badge, Button, Checkbox, SearchInput, VirtualList } from "@/components";
import { formatCompact } from "@/lib/format";

const ROW_HEIGHT = 28;
const MOST_ROWS = 8;
const KIND_NAMES = { chat: "chat model", classifier: "classifier", extractor: "extractor", ocr: "OCR model" };

/** The provider's listed models, then those that it offers. A tick lists one for the model pickers. */
export function ProviderModels({ provider, offered }: { provider: ProviderStatus; offered: ModelInfo[] }) {
  const [filter, setFilter] = useState("");
  const listing = (model: ModelInfo) => provider.models.find(({ info }) => isSame(info, model));
  // Offered models keep their place when ticked.
  const notOffered = provider.models
    .map(({ info }) => info)
    .filter((info) => !offered.some((one) => isSame(one, info)));
  const typed = filter.trim();
  const all = [...notOffered, ...offered.map((model) => listing(model)?.info ?? model)];
  const shown = all.filter(({ id, name }) => `${id} ${name}`.toLowerCase().includes(typed.toLowerCase()));
  const canAdd = (kind: ModelKind) => !all.some((model) => model.id === typed && model.type === kind);

  const setListed = (model: ModelInfo, listed: boolean) =>
    listed
      ? call("add_model", { provider: provider.id, model })
      : call("remove_model", { provider: provider.id, id: model.id, kind: model.type });

  async function addTyped(type: ModelKind) {
    await call("add_model", { provider: provider.id, model: { id: typed, type } });
    setFilter("");
  }

  function row(model: ModelInfo) {
    const listed = listing(model);
    return (
      <>
        <Checkbox
          checked={listed !== undefined}
          disabled={listed?.added === false}
          onValue={(on) => void attempt(() => setListed(model, on))}
        >
          <span className="mono truncate">{model.id}</span>
        </Checkbox>
        {model.type !== "chat" && <Badge>{model.type}</Badge>}
        <span className="grow" />
        <span className="model-facts small faint numeric">{facts(model)}</span>
      </>
    );
  }

  return (
    <div className="stack provider-models">
      <div className="row">
        <SearchInput className="grow" label="Filter models, or type an id to add" value={filter} onValue={setFilter} />
        {typed &&
          provider.kinds.filter(canAdd).map((kind) => (
            <Button key={kind} icon={Plus} onClick={() => addTyped(kind)}>
              Add {KIND_NAMES[kind]}
            </Button>
          ))}
      </div>
      {shown.length > 0 ? (
        <div className="well fill" style={{ flexBasis: Math.min(shown.length, MOST_ROWS) * ROW_HEIGHT + 2 }}>
          <VirtualList label={`Models of ${provider.name}`} count={shown.length} rowHeight={ROW_HEIGHT}>
            {(index) => shown[index] && row(shown[index])}
          </VirtualList>
        </div>
      ) : (
        <p className="small muted">{typed ? "No listed model matches." : "Press Test to fetch its list of models."}</p>
      )}
    </div>
  );
}

const isSame = (a: ModelInfo, b: ModelInfo) => a.id === b.id && a.type === b.type;

function facts({ contextWindow, cost, type }: ModelInfo) {
  const dollars = (price: number) => `$${price.toFixed(3).replace(/0$/, "")}`;
  const rates = cost && `${dollars(cost.input)}${type === "chat" ? ` in, ${dollars(cost.output)} out` : ""} / M tokens`;
  return [contextWindow && `${formatCompact(contextWindow)} context`, rates ?? "price unknown"]
    .filter(Boolean)
    .join(" · ");
}
