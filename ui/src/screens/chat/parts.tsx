// Small pieces that messages, run cards and the reply on its way share.
import { useState } from "react";
import { useQuery, type ImageData64, type MessageView, type Totals, type Usage } from "@/api";
import { Dialog, Disclosure, Spinner } from "@/components";
import { Markdown } from "@/components/Markdown";
import { formatCompact, formatCost, formatCount } from "@/lib/format";
import { GrowingMarkdown } from "./GrowingMarkdown";

export function Reasoning({ text, streaming }: { text: string; streaming?: boolean }) {
  if (!text.trim() && !streaming) return null;
  return (
    <Disclosure
      summary={
        streaming ? (
          <>
            Thinking <Spinner />
          </>
        ) : (
          "Reasoning"
        )
      }
    >
      <div className="aside">{streaming ? <GrowingMarkdown text={text} /> : <Markdown text={text} />}</div>
    </Disclosure>
  );
}

/** An abridged message in full, once that is `wanted`. Until it has loaded, the message as it is. */
export function useWhole(message: MessageView | undefined, wanted: boolean): MessageView | undefined {
  return useQuery("message", message?.abridged && wanted ? { id: message.id } : undefined).data ?? message;
}

/** A thumbnail that opens large. An image that has yet to load keeps its place. */
export function Picture({ image, name }: { image: ImageData64; name: string }) {
  const [large, setLarge] = useState(false);
  const picture = image.data && <img src={`data:${image.mimeType};base64,${image.data}`} alt={name} />;
  return (
    <>
      <button className="picture" aria-label={`Enlarge ${name}`} onClick={() => setLarge(true)}>
        {picture}
      </button>
      {large && (
        <Dialog title={name} width={1100} onClose={() => setLarge(false)}>
          <div className="picture-large">{picture}</div>
        </Dialog>
      )}
    </>
  );
}

const tokensOf = (usage: Usage) => usage.input + usage.output + usage.cacheRead + usage.cacheWrite;

const describe = (name: string, usage: Usage) =>
  `${name}: ${formatCount(usage.input + usage.cacheWrite)} in, ${formatCount(usage.cacheRead)} cached, ` +
  `${formatCount(usage.output)} out, ${formatCost(usage.cost)}`;

/** Tokens and cost, with the specialists' share. */
export function Spent({ totals: { chat, specialists, total } }: { totals: Totals }) {
  const share = tokensOf(specialists);
  if (tokensOf(total) === 0 && total.cost === 0) return null;
  return (
    <span
      className="numeric truncate"
      title={`${describe("Chat model", chat)}\n${describe("Specialists", specialists)}`}
    >
      {formatCompact(tokensOf(total))} tokens{share > 0 && ` (${formatCompact(share)} by specialists)`} ·{" "}
      {formatCost(total.cost)}
    </span>
  );
}
