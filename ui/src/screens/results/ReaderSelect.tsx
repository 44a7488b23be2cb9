import { useQuery, type ModelKind } from "@/api";
import { Select } from "@/components";

interface ReaderSelectProps {
  kind: ModelKind;
  /** `provider/id`, or empty for `blank`. */
  value: string;
  blank: string;
  onValue: (reader: string) => void;
}

export function ReaderSelect({ kind, value, blank, onValue }: ReaderSelectProps) {
  const models = useQuery("usable_models", { kind }, { on: ["settings"] }).data ?? [];
  const options = models.map(({ provider, id }) => ({
    value: `${provider}/${id}`,
    label: `${provider}/${id} (${provider === "local" ? "on this device" : "hosted"})`,
  }));
  return <Select value={value} options={[{ value: "", label: blank }, ...options]} onValue={onValue} />;
}
