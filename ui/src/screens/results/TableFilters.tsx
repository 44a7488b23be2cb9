import { useRef, type ReactNode } from "react";
import { useActions } from "@/app/actions";
import { Checkbox, SearchInput } from "@/components";
import type { Narrowing } from "./Tables";

export const ALL_ROWS: Narrowing = { text: "", needsAttention: false, byConfidence: false };

interface TableFiltersProps {
  narrowing: Narrowing;
  onNarrowing: (narrowing: Narrowing) => void;
  /** Its cells are fields, which have a state and a confidence. */
  hasFields: boolean;
  children?: ReactNode;
}

export function TableFilters({ narrowing, onNarrowing, hasFields, children }: TableFiltersProps) {
  const search = useRef<HTMLInputElement>(null);
  const narrow = (change: Partial<Narrowing>) => onNarrowing({ ...narrowing, ...change });
  useActions("Table", [
    { title: "Filter the rows", keys: ["slash", "mod+f"], run: () => search.current?.focus() },
    { title: "Go to the table", keys: "t", run: () => document.querySelector<HTMLElement>(".grid")?.focus() },
  ]);
  return (
    <div className="toolbar results-filters">
      {children}
      <SearchInput ref={search} label="Filter rows" value={narrowing.text} onValue={(text) => narrow({ text })} />
      {hasFields && (
        <>
          <Checkbox checked={narrowing.needsAttention} onValue={(needsAttention) => narrow({ needsAttention })}>
            Only open or failed
          </Checkbox>
          <Checkbox checked={narrowing.byConfidence} onValue={(byConfidence) => narrow({ byConfidence })}>
            Sort by confidence
          </Checkbox>
        </>
      )}
    </div>
  );
}
