import { History, X } from "lucide-react";
import { useQuery, type CallDetail } from "@/api";
import { Badge, CopyButton, Disclosure, IconButton, Loaded, Notice } from "@/components";
import { formatCost, formatDuration, plural } from "@/lib/format";
import { ImageBody, TextBody } from "./Body";
import { closeCall, showCall } from "./focus";
import { CALL_LOOKS, newsOf, StatusBadge } from "./status";

const LINKS_SHOWN = 30;

export function CallView({ run, call }: { run: string; call: number }) {
  // A finished call never changes, and its body may be large.
  const isOpen = useQuery("call_detail", { run, call }).data?.ms === null;
  const query = useQuery("call_detail", { run, call }, { on: isOpen ? [newsOf(run)] : [], keepPrevious: true });
  return (
    <section className="fill" aria-label="Call">
      <Loaded query={query}>{(detail) => <Call run={run} detail={detail} />}</Loaded>
    </section>
  );
}

function facts({ id, line, ms, waitMs, usage }: CallDetail) {
  const parts = [
    `Call ${id}`,
    line !== null && `line ${line}`,
    ms !== null && formatDuration(ms),
    waitMs >= 1 && `waited ${formatDuration(waitMs)}`,
    usage && plural(usage.input + usage.output + usage.cacheRead + usage.cacheWrite, "token"),
    usage && formatCost(usage.cost),
  ];
  return parts.filter(Boolean).join(" · ");
}

function Call({ run, detail }: { run: string; detail: CallDetail }) {
  const { id, name, status, error, text, result, images, source } = detail;
  const isReader = name === "extract" || name === "classify";
  return (
    <>
      <header className="toolbar">
        <h2 className="mono truncate">{name}</h2>
        <StatusBadge {...CALL_LOOKS[status]} />
        {detail.replayed && <Badge icon={History}>From the record</Badge>}
        {detail.kept && <Badge icon={History}>Kept from an earlier reading</Badge>}
        <span className="grow" />
        <IconButton icon={X} label="Close the call" onClick={() => closeCall(run)} />
      </header>
      <div className="scroll" tabIndex={0}>
        <div className="stack padded">
          <p className="muted small numeric">{facts(detail)}</p>
          {error && <Notice tone="danger">{error}</Notice>}
          {isReader && result !== null && <TextBody label="Answer" text={result} />}
          {!isReader && <TextBody label="Arguments" text={detail.arguments} />}
          {text && text !== error && <TextBody label={isReader ? "Input" : "Result"} text={text} />}
          {images.map((image, index) => (
            <ImageBody key={index} image={image} />
          ))}
          {isReader && <Lineage run={run} call={id} />}
          {isReader && <TextBody label="Arguments" text={detail.arguments} />}
          {!isReader && result !== null && (
            <Disclosure summary="The whole reply">
              <TextBody label="Reply" text={result} />
            </Disclosure>
          )}
          {source && (
            <p className="row faint small">
              Saved as <code className="truncate">{source}</code>
              <CopyButton text={source} label="Copy the source's reference" />
            </p>
          )}
        </div>
      </div>
    </>
  );
}

function Lineage({ run, call }: { run: string; call: number }) {
  const from = useQuery("call_lineage", { run, call }).data ?? [];
  if (from.length === 0) return null;
  return (
    <p className="trace-links muted">
      Its input came from
      {from.slice(0, LINKS_SHOWN).map((earlier) => (
        <button key={earlier} type="button" className="link" onClick={() => showCall(run, earlier)}>
          call {earlier}
        </button>
      ))}
      {from.length > LINKS_SHOWN && `and ${plural(from.length - LINKS_SHOWN, "other")}`}
    </p>
  );
}
