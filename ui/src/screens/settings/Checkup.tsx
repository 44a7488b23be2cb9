import { Check as Tick, Info, Stethoscope, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { call, type Check } from "@/api";
import { Badge, Button, Section } from "@/components";
import { Row } from "./parts";

const BADGES = {
  ok: { tone: "success", icon: Tick, children: "OK" },
  note: { tone: "neutral", icon: Info, children: "Note" },
  failed: { tone: "danger", icon: TriangleAlert, children: "Failed" },
} as const;

export function Checkup() {
  const [checks, setChecks] = useState<Check[]>();
  return (
    <Section
      title="Check-up"
      description="Checks the settings files, keychain, models, servers and database. It calls no model provider."
      actions={
        <Button variant="primary" icon={Stethoscope} onClick={async () => setChecks(await call("checkup", {}))}>
          Run the checks
        </Button>
      }
    >
      {checks && (
        <div className="card">
          {checks.map(({ name, health, detail }) => (
            <Row key={name} title={name} hint={detail}>
              <Badge {...BADGES[health]} />
            </Row>
          ))}
        </div>
      )}
    </Section>
  );
}
