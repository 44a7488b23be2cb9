// The way from a field back to its call, its script line and its chat turn.
import { Code, MessageSquare, Plug, Table2 } from "lucide-react";
import { call, type ReviewDocument } from "@/api";
import { useActions } from "@/app/actions";
import { currentRoute, navigate, type Route, type RouteOf } from "@/app/routes";
import { Button } from "@/components";

export function Trail({ document, field }: { document: ReviewDocument; field: string }) {
  const { session, run, line, message } = document;

  /** Back then returns to this field. */
  function leave(route: Route) {
    navigate({ ...(currentRoute() as RouteOf<"review">), field }, { replace: true });
    navigate(route);
  }

  /** The tool call that fetched the text, or else the reader's own. */
  async function toCall() {
    const [fetched] = await call("call_lineage", { run, call: document.call });
    leave({ screen: "chat", session, run, call: fetched ?? document.call });
  }
  const toLine = () => leave({ screen: "chat", session, run, call: document.call });
  const toTurn = () => message && leave({ screen: "chat", session, message });
  const toResults = () => leave({ screen: "results", run });

  useActions("Trace", [
    { title: "Go to the field's call", keys: "t", run: toCall },
    { title: "Go to the field's script line", keys: "l", run: toLine },
    { title: "Go to the field's chat turn", keys: "g", run: toTurn },
    { title: "Go to the run's results", keys: "r", run: toResults },
  ]);

  const link = { size: "small", variant: "ghost" } as const;
  return (
    <nav className="review-trail" aria-label="Where it came from">
      <Button {...link} icon={Plug} keys="t" onClick={toCall}>
        Call
      </Button>
      {line !== null && (
        <Button {...link} icon={Code} keys="l" onClick={toLine}>
          Line {line}
        </Button>
      )}
      {message && (
        <Button {...link} icon={MessageSquare} keys="g" onClick={toTurn}>
          Turn
        </Button>
      )}
      <Button {...link} icon={Table2} keys="r" onClick={toResults}>
        Results
      </Button>
    </nav>
  );
}
