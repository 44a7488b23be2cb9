import { CornerDownLeft } from "lucide-react";
import type { RunDetail } from "@/api";
import { EmptyState } from "@/components";
import { plural } from "@/lib/format";
import { ImageBody, TextBody } from "./Body";

const IMAGES_SHOWN = 50;

/** What a script returned and printed, and what it was given. */
export function RunResult({ detail: { summary, value, output, inputs, workspace } }: { detail: RunDetail }) {
  const printed = (kind: "text" | "console") => output.flatMap((item) => (item.type === kind ? [item.text] : []));
  const [texts, logs] = [printed("text"), printed("console")];
  const images = output.filter((item) => item.type === "image");
  const hasInputs = Object.keys(inputs ?? {}).length > 0;

  if (value === null && output.length === 0 && !hasInputs) {
    const title = summary.status === "running" ? "The result shows when the run ends" : "It returned nothing";
    return <EmptyState icon={CornerDownLeft} title={title} />;
  }
  return (
    <div className="scroll" tabIndex={0}>
      <div className="stack padded">
        {value !== null && (
          <TextBody label="Returned" text={value.startsWith('"') ? (JSON.parse(value) as string) : value} />
        )}
        {texts.length > 0 && <TextBody label="Output" text={texts.join("\n")} />}
        {images.slice(0, IMAGES_SHOWN).map((image, index) => (
          <ImageBody key={index} image={image} />
        ))}
        {images.length > IMAGES_SHOWN && (
          <p className="muted">And {plural(images.length - IMAGES_SHOWN, "more image")}.</p>
        )}
        {logs.length > 0 && <TextBody label="Console" text={logs.join("\n")} />}
        {hasInputs && <TextBody label="Inputs" text={JSON.stringify(inputs)} />}
        {workspace && <p className="faint small">In the folder {workspace}</p>}
      </div>
    </div>
  );
}
