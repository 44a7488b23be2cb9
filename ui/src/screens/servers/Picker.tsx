import { Fragment, useState, type ReactNode } from "react";
import { EmptyState, Panes, SearchInput, VirtualList } from "@/components";
import { useRemembered } from "@/lib/useRemembered";

interface PickerProps<Item> {
  /** What the items are, in the plural. */
  noun: string;
  items: Item[];
  idOf: (item: Item) => string;
  /** The text that the filter searches. */
  wordsOf: (item: Item) => string;
  row: (item: Item) => ReactNode;
  children: (item: Item) => ReactNode;
}

/** A list with a filter, beside the chosen item. */
export function Picker<Item>({ noun, items, idOf, wordsOf, row, children }: PickerProps<Item>) {
  const [filter, setFilter] = useState("");
  const [chosenId, setChosenId] = useRemembered<string | undefined>(`chosen of ${noun}`, undefined);
  const words = filter.toLowerCase().split(/\s+/);
  const shown = items.filter((item) => words.every((word) => wordsOf(item).toLowerCase().includes(word)));
  const chosen = shown.find((item) => idOf(item) === chosenId) ?? shown[0];
  if (items.length === 0) return <EmptyState title={`No ${noun}`}>This server has listed none.</EmptyState>;

  const list = (
    <>
      <SearchInput className="server-filter" label={`Filter ${noun}`} value={filter} onValue={setFilter} />
      {chosen && (
        <VirtualList
          label={noun}
          count={shown.length}
          rowHeight={30}
          selected={shown.indexOf(chosen)}
          onSelect={(index) => setChosenId(shown[index] && idOf(shown[index]))}
        >
          {(index) => shown[index] && row(shown[index])}
        </VirtualList>
      )}
    </>
  );
  const detail = chosen ? (
    <div className="scroll" role="region" aria-label={idOf(chosen)} tabIndex={0}>
      <div className="stack padded">
        <Fragment key={idOf(chosen)}>{children(chosen)}</Fragment>
      </div>
    </div>
  ) : (
    <EmptyState title={`No ${noun} match`} />
  );
  return (
    <Panes
      id="server-items"
      panes={[
        { id: "list", size: "32%", minSize: 130, content: list },
        { id: "item", content: detail },
      ]}
    />
  );
}
