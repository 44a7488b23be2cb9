// What a person is asked to allow: each call's whole arguments, its diff, and in a replay the call before it.
import { useState } from "react";
import type { AskedCall, CallStatus } from "@/api";
import { formatCount } from "@/lib/format";
import { jsonEntries, readableJson } from "@/lib/jsonText";
import { Button } from "./Button";
import { Disclosure } from "./Layout";

const CALLS_A_PAGE = 50;

/** Controls and direction marks, which could make an argument look like another. */
const UNSEEN = /(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff]/gu;
const reveal = (text: string) =>
  text.replace(UNSEEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

const EARLIER_OUTCOME: Record<CallStatus, string> = {
  ok: "succeeded",
  error: "failed",
  denied: "was denied",
  waiting: "was never allowed",
  running: "may have taken effect",
  cancelled: "was cut short, and may have taken effect",
};

export function AskedCalls({ calls }: { calls: AskedCall[] }) {
  const [shown, setShown] = useState(CALLS_A_PAGE);
  return (
    <>
      {calls.slice(0, shown).map((asked, index) => (
        <Asked key={asked.id} asked={asked} number={calls.length > 1 ? index + 1 : undefined} />
      ))}
      {calls.length > shown && (
        <Button onClick={() => setShown(shown * 4)}>Show more ({formatCount(calls.length - shown)} not shown)</Button>
      )}
    </>
  );
}

function Asked({ asked: { line, preview, earlier, arguments: json }, number }: { asked: AskedCall; number?: number }) {
  const caption = [earlier && "Now", number && `Call ${number}`, line && `script line ${line}`].filter(Boolean);
  return (
    <div className="asked-call">
      <figure>
        {caption.length > 0 && <figcaption>{caption.join(" · ")}</figcaption>}
        {preview ? (
          <>
            <Diff text={preview} />
            <Disclosure summary="Arguments">
              <Arguments json={json} />
            </Disclosure>
          </>
        ) : (
          <Arguments json={json} />
        )}
      </figure>
      {earlier && (
        <figure>
          <figcaption>
            Before: this {EARLIER_OUTCOME[earlier.status]}
            {earlier.inDoubt && ". If you deny it, the script goes on without sending it again."}
          </figcaption>
          <Arguments json={earlier.arguments} />
        </figure>
      )}
    </div>
  );
}

export function Arguments({ json }: { json: string }) {
  const entries = jsonEntries(json);
  if (entries.length === 0) return <pre className="well">{json.trim() === "{}" ? "No arguments" : reveal(json)}</pre>;
  return (
    <dl className="well arguments">
      {entries.map(([key, value], index) => (
        <div key={index}>
          <dt>{reveal(key)}</dt>
          <dd>{reveal(readableJson(value)) || '""'}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A unified diff. Lines of one kind in a row share an element, so a long one stays light. */
function Diff({ text }: { text: string }) {
  const stretches: { mark: string; text: string }[] = [];
  for (const line of reveal(text).trimEnd().split("\n")) {
    const isHead = stretches.every(({ mark }) => mark === "head") && /^(---|\+\+\+) /.test(line);
    const mark = isHead ? "head" : line.charAt(0);
    const last = stretches.at(-1);
    if (last?.mark === mark) last.text += `\n${line}`;
    else stretches.push({ mark, text: line });
  }
  return (
    <pre className="well diff">
      {stretches.map(({ mark, text }, index) => (
        <div key={index} data-mark={mark}>
          {text}
        </div>
      ))}
    </pre>
  );
}
