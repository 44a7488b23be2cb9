// What a call or a script gave back. It is always shown as text or as an inline image, never as markup.
import { useMemo } from "react";
import type { ImageData64 } from "@/api";
import { CopyButton } from "@/components";
import { Code } from "@/components/Code";
import { formatCount } from "@/lib/format";
import { indentJson } from "@/lib/jsonText";

/** Longer JSON is shown as it came, since laying it out would hold up the window. */
const LAID_OUT_CHARS = 1_000_000;
const HEIGHT = 360;
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

function isJson(text: string) {
  try {
    return text.length <= LAID_OUT_CHARS && typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

export function TextBody({ label, text }: { label: string; text: string }) {
  const json = useMemo(() => (isJson(text) ? indentJson(text) : undefined), [text]);
  return (
    <section className="trace-body">
      <header className="row">
        <h3>{label}</h3>
        <span className="grow faint small">{text.length > 2000 && `${formatCount(text.length)} characters`}</span>
        <CopyButton text={text} label={`Copy ${label.toLowerCase()}`} />
      </header>
      <div className="well">
        <Code label={label} value={json ?? text} language={json ? "json" : "text"} wrap maxHeight={HEIGHT} />
      </div>
    </section>
  );
}

export function ImageBody({ image: { data, mimeType } }: { image: ImageData64 }) {
  if (!IMAGE_TYPES.includes(mimeType)) return <p className="muted">An image of type {mimeType} is not shown.</p>;
  return <img className="trace-image" alt="An image in the result" src={`data:${mimeType};base64,${data}`} />;
}
