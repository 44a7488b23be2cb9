import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useLayoutEffect, useMemo } from "react";
import { useActions } from "@/app/actions";
import { attempt, Button } from "@/components";
import { useConversation, useTranscript } from "./conversation";
import { LiveReply } from "./LiveReply";
import { MessageRow } from "./MessageRow";
import { indexOfMessage, rowsOf } from "./rows";
import { RunCard } from "./RunCard";
import { useFollowEnd } from "./useFollowEnd";

const USUAL_ROW_HEIGHT = 110;
/** Earlier messages load when the view comes this near the first row. */
const ROWS_AHEAD = 6;

interface TimelineProps {
  /** The run that the inspector shows. */
  inspected?: string;
  /** A message to show and mark, in place of the end. */
  found?: string;
}

/** Only the rows in view are drawn, and the reply on its way stands below them, so its cost is the same in any session. */
export function Timeline({ inspected, found }: TimelineProps) {
  const { loadEarlier, reveal } = useConversation();
  const messages = useTranscript((state) => state.messages);
  const runs = useTranscript((state) => state.runs);
  const isOtherBranch = useTranscript((state) => state.isOtherBranch);
  const rows = useMemo(() => rowsOf(messages, runs), [messages, runs]);
  const foundIndex = useMemo(() => (found ? indexOfMessage(rows, found) : -1), [rows, found]);

  const { scroller, content, atEnd, follow, scrollPages } = useFollowEnd(foundIndex < 0);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: () => USUAL_ROW_HEIGHT,
    initialOffset: () => (foundIndex < 0 ? rows.length : foundIndex) * USUAL_ROW_HEIGHT,
    anchorTo: "end",
    // Following the end is left to `useFollowEnd`, which also sees the reply below the rows.
    scrollEndThreshold: -1,
    overscan: 2,
  });
  const drawn = virtualizer.getVirtualItems();

  const nearsStart = (drawn[0]?.index ?? rows.length) < ROWS_AHEAD;
  useEffect(() => {
    if (nearsStart) void attempt(loadEarlier);
  }, [nearsStart, messages, loadEarlier]);

  const busy = useTranscript((state) => state.turn !== null);
  const showNewTurn = useEffectEvent(() => follow(true));
  useEffect(() => void (busy && showNewTurn()), [busy]);

  const showFound = useEffectEvent(() => {
    follow(false);
    virtualizer.scrollToIndex(foundIndex, { align: "center" });
  });
  const isFound = foundIndex >= 0;
  useEffect(() => void (isFound && showFound()), [found, isFound]);

  const toReveal = useTranscript((state) => state.toReveal);
  const indexToReveal = toReveal ? indexOfMessage(rows, toReveal) : -1;
  const showRow = useEffectEvent((index: number) => {
    follow(false);
    const view = scroller.current?.getBoundingClientRect();
    const row = scroller.current?.querySelector(`[data-index="${index}"]`)?.getBoundingClientRect();
    const isInView = view && row && row.top >= view.top && row.bottom <= view.bottom;
    if (!isInView) virtualizer.scrollToIndex(index, { align: "center" });
    reveal(undefined);
  });
  useLayoutEffect(() => void (indexToReveal >= 0 && showRow(indexToReveal)), [indexToReveal]);

  useActions("Conversation", [
    { title: "Go to the latest message", keys: "mod+j", run: () => follow(true) },
    { title: "Scroll up", keys: "pageup", whileTyping: true, hidden: true, run: () => scrollPages(-1) },
    { title: "Scroll down", keys: "pagedown", whileTyping: true, hidden: true, run: () => scrollPages(1) },
  ]);

  return (
    <div className="timeline fill">
      <div ref={scroller} className="scroll" role="region" aria-label="Conversation" tabIndex={0}>
        <div ref={content} className="chat-column">
          <div className="timeline-rows" style={{ height: virtualizer.getTotalSize() }}>
            {drawn.map(({ key, index, start }) => {
              const row = rows[index];
              return (
                <div
                  key={key}
                  ref={virtualizer.measureElement}
                  className="timeline-row"
                  style={{ top: start }}
                  data-index={index}
                  data-found={index === foundIndex || undefined}
                >
                  {row?.type === "run" ? (
                    <RunCard call={row.call} result={row.result} run={row.run} inspected={inspected} />
                  ) : (
                    row && (
                      <MessageRow
                        message={row.message}
                        reply={row.reply}
                        isLast={index === rows.length - 1 && !isOtherBranch}
                      />
                    )
                  )}
                </div>
              );
            })}
          </div>
          {!isOtherBranch && <LiveReply />}
        </div>
      </div>
      {!atEnd && (
        <Button className="timeline-to-end" size="small" icon={ArrowDown} onClick={() => follow(true)}>
          Latest
        </Button>
      )}
    </div>
  );
}
