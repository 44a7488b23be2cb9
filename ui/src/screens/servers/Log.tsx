import { ScrollText } from "lucide-react";
import { useEffect } from "react";
import { useQuery } from "@/api";
import { EmptyState, Loaded } from "@/components";

/** A log can flood, so it sends no events and is fetched while it is shown. */
const REFRESH_MS = 1000;

const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

export function Log({ name }: { name: string }) {
  const query = useQuery("server_log", { name }, { on: ["servers"] });
  const { refetch } = query;
  useEffect(() => {
    const timer = setInterval(() => void refetch({ cancelRefetch: false }), REFRESH_MS);
    return () => clearInterval(timer);
  }, [refetch]);
  return (
    <Loaded query={query}>
      {(lines) =>
        lines.length === 0 ? (
          <EmptyState icon={ScrollText} title="Nothing logged yet" />
        ) : (
          <div className="scroll server-log mono" role="log" aria-label="The server's log" tabIndex={0}>
            <div>
              {lines.map(({ at, kind, text }, index) => (
                <p key={index} data-kind={kind}>
                  <span className="faint">
                    {clock.format(at)} {kind.padEnd(7)}
                  </span>
                  <span>{text}</span>
                </p>
              ))}
            </div>
          </div>
        )
      }
    </Loaded>
  );
}
