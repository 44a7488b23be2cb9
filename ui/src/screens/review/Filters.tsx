import { useRef } from "react";
import { useQuery, type Doubt, type QueueFilter } from "@/api";
import { Select } from "@/components";
import { formatCount } from "@/lib/format";
import { startsOrEndsRun } from "../inspector/status";
import { dropFocus } from "./dropFocus";
import { DOUBTS } from "./values";

type Option = [value: string, label: string, count: number];

interface FacetProps {
  label: string;
  all: string;
  value?: string;
  /** Names `value` once it has no open field left. */
  valueLabel?: string;
  options: Option[];
  onValue: (value?: string) => void;
}

function Facet({ label, all, value = "", valueLabel = value, options, onValue }: FacetProps) {
  const isByPointer = useRef(false);
  const listed: Option[] =
    value && !options.some(([one]) => one === value) ? [[value, valueLabel, 0], ...options] : options;
  return (
    <Select
      aria-label={label}
      className="review-filter"
      value={value}
      options={[
        { value: "", label: all },
        ...listed.map(([one, name, count]) => ({
          value: one,
          label: one === value ? name : `${name} (${formatCount(count)})`,
        })),
      ]}
      onPointerDown={() => (isByPointer.current = true)}
      onBlur={() => (isByPointer.current = false)}
      onValue={(chosen) => {
        // With the focus left here, the next key would pick an option and decide no field.
        if (isByPointer.current) dropFocus();
        onValue(chosen || undefined);
      }}
    />
  );
}

export function Filters({ filter, onFilter }: { filter: QueueFilter; onFilter: (filter: QueueFilter) => void }) {
  // Counting reads the whole queue, so it is done when a filter is about to be used, and not after each review.
  const facets = useQuery("review_facets", {}, { on: [startsOrEndsRun] });
  const { runs = [], fields = {}, doubts = [] } = facets.data ?? {};
  const recount = () => void facets.refetch({ cancelRefetch: false });
  return (
    <div className="row" onFocus={recount} onPointerEnter={recount}>
      {filter.collection && (
        <Facet
          label="Collection"
          all="Everything"
          value={filter.collection}
          options={[]}
          onValue={(collection) => onFilter({ ...filter, collection })}
        />
      )}
      <Facet
        label="Run"
        all="All runs"
        value={filter.run}
        valueLabel="This run"
        options={runs}
        onValue={(run) => onFilter({ ...filter, run })}
      />
      <Facet
        label="Field"
        all="All fields"
        value={filter.field}
        options={Object.entries(fields).map(([name, count]) => [name, name, count ?? 0])}
        onValue={(field) => onFilter({ ...filter, field })}
      />
      <Facet
        label="Reason"
        all="All reasons"
        value={filter.doubt}
        valueLabel={filter.doubt && DOUBTS[filter.doubt].label}
        options={doubts.map(([doubt, count]) => [doubt, DOUBTS[doubt].label, count])}
        onValue={(doubt) => onFilter({ ...filter, doubt: doubt as Doubt | undefined })}
      />
    </div>
  );
}
