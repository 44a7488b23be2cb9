import { Download } from "lucide-react";
import { pickSavePath, type ExportFormat, type ExportSummary } from "@/api";
import { useActions } from "@/app/actions";
import { Button, Menu, toast } from "@/components";
import { fileName, plural } from "@/lib/format";

const FORMATS: [ExportFormat, string][] = [
  ["values", "CSV"],
  ["xlsx", "XLSX"],
  ["csv", "CSV with evidence"],
  ["jsonl", "JSON Lines"],
];

/** Asks where to save, saves, and says how many fields are still open. */
export async function exportTo(name: string, format: ExportFormat, save: (path: string) => Promise<ExportSummary>) {
  const extension = format === "values" ? "csv" : format;
  const path = await pickSavePath(`${name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.${extension}`);
  if (!path) return;
  const { rows, open, notes, beside } = await save(path);
  const tone = open > 0 || notes.length > 1 ? "warning" : "success";
  toast(`Exported ${plural(rows, "row")} to ${fileName(path)}. ${[...beside, ...notes].join(" ")}`, { tone });
}

interface ExportMenuProps {
  /** For the file's name. */
  name: string;
  /** Its cells are fields, which have evidence. */
  hasFields: boolean;
  save: (format: ExportFormat, path: string) => Promise<ExportSummary>;
}

export function ExportMenu({ name, hasFields, save }: ExportMenuProps) {
  const items = FORMATS.filter(([format]) => hasFields || format !== "csv").map(([format, label]) => ({
    title: `Export as ${label}`,
    run: () => exportTo(name, format, (path) => save(format, path)),
  }));
  useActions("Export", items);
  return (
    <Menu items={items}>
      <Button icon={Download}>Export</Button>
    </Menu>
  );
}
