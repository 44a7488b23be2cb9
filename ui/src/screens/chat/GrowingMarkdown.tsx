import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { Markdown } from "@/components/Markdown";
import { markdownBlocks } from "@/lib/markdownBlocks";

const CHARACTERS_PER_MS = 20;
const LONGEST_PAUSE_MS = 1000;

/** Each drawing parses the last block anew, so a long one, such as a listing or a table, is drawn less often. */
function pauseAfter(text: string) {
  return Math.min(LONGEST_PAUSE_MS, (markdownBlocks(text).at(-1)?.length ?? 0) / CHARACTERS_PER_MS);
}

/** Markdown that is still arriving. */
export function GrowingMarkdown({ text }: { text: string }) {
  const [shown, setShown] = useState(text);
  const catchUp = useEffectEvent(() => setShown(text));
  const isBehind = shown !== text;
  useEffect(() => {
    if (!isBehind) return;
    const timer = setTimeout(() => catchUp(), pauseAfter(shown));
    return () => clearTimeout(timer);
  }, [isBehind, shown]);
  return useMemo(() => <Markdown text={shown} streaming />, [shown]);
}
