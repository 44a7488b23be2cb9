import { Circle, CircleCheck, CircleX } from "lucide-react";
import type { CheckupStep, ServerDetails } from "@/api";
import { Button, CopyButton, Disclosure, Notice, Page, Progress, Section, Segmented } from "@/components";
import { Spinner, Switch } from "@/components";
import { formatCount, formatDuration } from "@/lib/format";
import { Log } from "./Log";
import type { Change } from "./ServerView";
import { EXPOSURES } from "./states";

export function Overview({ server, change, onEdit }: { server: ServerDetails; change: Change; onEdit: () => void }) {
  const { summary, config, checkup, weight } = server;
  const stepFailed = checkup.steps.some((step) => step.status === "failed");
  const isDown = summary.state === "failed" || summary.state === "disconnected";
  return (
    <Page>
      <Section
        title="Connection"
        description={[server.identity, server.signIn && "signed in"].filter(Boolean).join(" · ")}
        actions={<Button onClick={onEdit}>Edit</Button>}
      >
        {summary.target && (
          <div className="row well server-target">
            <pre className="grow">{summary.target}</pre>
            <CopyButton text={summary.target} />
          </div>
        )}
        {server.signIn === "untilExit" && (
          <Notice tone="warning">There is no keychain, so this sign-in lasts only until Readback closes.</Notice>
        )}
        {server.slips.length > 0 && <Notice tone="warning">{server.slips.join("\n")}</Notice>}
        {isDown && !stepFailed && <Notice tone="danger">{summary.error}</Notice>}
        {checkup.steps.length > 0 && (
          <ol className="card checkup-steps" aria-label="Steps">
            {checkup.steps.map((step) => (
              <Step key={step.title} step={step} />
            ))}
          </ol>
        )}
        {checkup.fix && <Notice tone="warning">Likely fix: {checkup.fix}</Notice>}
        {isDown && (
          <div className="fill well server-log-tail">
            <Log name={summary.name} />
          </div>
        )}
      </Section>

      <Section
        title="In the prompt"
        description={`About ${formatCount(weight.now)} tokens in each request. Scripts find tools as they need them; a direct tool is declared every time.`}
      >
        <div>
          <Segmented
            label="Exposure"
            value={config.exposure ?? "codemode"}
            options={EXPOSURES}
            onValue={(value) => change({ key: "exposure", value })}
          />
        </div>
        {server.tools.length > 0 && (
          <div className="server-weights">
            <Weight label="Scripts only" tokens={weight.codemode} most={weight.direct} />
            <Weight label="All direct" tokens={weight.direct} most={weight.direct} />
          </div>
        )}
        {server.instructions && (
          <Disclosure summary="The server's instructions">
            <pre className="well">{server.instructions}</pre>
          </Disclosure>
        )}
      </Section>

      <Section
        title="Hosted readers"
        description="Without this, you are asked before its text goes to a hosted reader."
      >
        <Switch
          checked={config.allowHostedReaders ?? false}
          onValue={(value) => change({ key: "allowHostedReaders", value })}
        >
          Let hosted readers have this server's text
        </Switch>
      </Section>
    </Page>
  );
}

const STEP_MARKS = {
  waiting: <Circle className="faint" role="img" aria-label="Not reached" />,
  running: <Spinner />,
  done: <CircleCheck className="toned" data-tone="success" role="img" aria-label="Done" />,
  failed: <CircleX className="toned" data-tone="danger" role="img" aria-label="Failed" />,
};

function Step({ step: { title, status, detail, ms } }: { step: CheckupStep }) {
  return (
    <li className="card-row" data-status={status}>
      {STEP_MARKS[status]}
      <span className="checkup-step-title">{title}</span>
      {/* The log follows in full. */}
      <span className="grow checkup-step-detail">{detail.split(" Its log ends:")[0]}</span>
      {(status === "done" || status === "failed") && <span className="small faint numeric">{formatDuration(ms)}</span>}
    </li>
  );
}

function Weight({ label, tokens, most }: { label: string; tokens: number; most: number }) {
  return (
    <>
      <span className="muted">{label}</span>
      <Progress label={label} value={tokens / most} />
      <span className="numeric">{formatCount(tokens)} tokens</span>
    </>
  );
}
