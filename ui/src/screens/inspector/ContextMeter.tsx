// What fills the model's prompt, and how much tool output stayed out of it.
import { useQuery, type ContextMeter as Meter, type Event } from "@/api";
import { Loaded, Progress } from "@/components";
import { formatBytes, formatCount, formatPercent } from "@/lib/format";

const PARTS = [
  ["system", "Instructions"],
  ["workspaceInstructions", "AGENTS.md"],
  ["skills", "List of skills"],
  ["tools", "Declared tools"],
  ["summary", "Summary of earlier turns"],
  ["conversation", "Messages and scripts"],
  ["attachments", "Attachments"],
  ["toolResults", "Tool results"],
] as const;

const changesPrompt = ({ type }: Event) => ["messageAdded", "branchChanged", "turnEnded", "runEnded"].includes(type);

export function ContextMeter({ session }: { session: string }) {
  const query = useQuery("context_meter", { session }, { on: [changesPrompt, "servers", "settings"] });
  return (
    <Loaded query={query}>
      {(meter) => (
        <div className="scroll" tabIndex={0}>
          <div className="stack padded context-meter">
            <Prompt {...meter} />
            <KeptOut {...meter} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Prompt(meter: Meter) {
  const { used, window, measured } = meter;
  return (
    <section className="stack">
      <h3>In the next prompt</h3>
      <p className="muted numeric">
        {measured ? "" : "About "}
        <strong>{formatCount(used)}</strong> tokens
        {window !== null && ` of ${formatCount(window)} (${formatPercent(used / window)})`}
      </p>
      {window !== null && <Progress label="Context used" value={used / window} tone="accent" />}
      <dl>
        {PARTS.filter(([part]) => meter[part] > 0).map(([part, label]) => (
          <div key={part}>
            <dt>{label}</dt>
            <dd>
              <Progress label={label} value={meter[part] / used} />
            </dd>
            <dd className="trace-figure">{formatCount(meter[part])}</dd>
          </div>
        ))}
      </dl>
      <p className="faint small">
        {measured ? "The total rests on the provider's count. The parts are estimates." : "These are estimates."}
      </p>
    </section>
  );
}

function KeptOut({ toolBytes, toolBytesShown }: Meter) {
  if (toolBytes === 0) return null;
  const share = Math.max(0, 1 - toolBytesShown / toolBytes);
  return (
    <section className="stack">
      <h3>Tool output that stayed out</h3>
      <p className="muted numeric">
        <strong>{Math.floor(share * 1000) / 10}%</strong> of it: tools returned {formatBytes(toolBytes)}, and the model
        was shown {formatBytes(toolBytesShown)}.
      </p>
      <Progress label="Tool output that stayed out" value={share} tone="success" />
    </section>
  );
}
