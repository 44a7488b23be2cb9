import { useState } from "react";
import { call, type KeySource, type ModelInfo, type ProviderStatus } from "@/api";
import { attempt, Button, Dialog, ErrorNotice, Input, Notice } from "@/components";
import { plural } from "@/lib/format";
import { SavedInput } from "./parts";
import { ProviderModels } from "./ProviderModels";

type Test = { state: "running" } | { state: "passed"; offered: ModelInfo[] } | { state: "failed"; error: unknown };

const ACCOUNT_LABELS = { accountId: "Account ID", gatewayId: "Gateway ID" };

export function ProviderDetail({ provider }: { provider: ProviderStatus }) {
  const { id, key, problem } = provider;
  const [pasted, setPasted] = useState("");
  const [test, setTest] = useState<Test>();
  const [removing, setRemoving] = useState(false);

  async function saveAndTest() {
    if (pasted.trim()) await call("save_provider_key", { provider: id, key: pasted });
    setPasted("");
    setTest({ state: "running" });
    await call("test_provider", { provider: id }).then(
      (offered) => setTest({ state: "passed", offered }),
      (error: unknown) => setTest({ state: "failed", error }),
    );
  }

  async function removeKey() {
    await call("remove_provider_key", { provider: id });
    setTest(undefined);
  }

  if (problem)
    return (
      <div className="provider-detail">
        <Notice tone="danger">{problem}</Notice>
      </div>
    );
  return (
    <div className="provider-detail stack">
      <div className="provider-form">
        {(provider.keyVariable === null || (provider.configured && provider.account.length === 0)) && (
          <>
            <span>Address</span>
            <SavedInput
              label="Address"
              value={provider.baseUrl}
              save={(baseUrl) => call("set_provider_address", { provider: id, baseUrl })}
            />
          </>
        )}
        {provider.account.map(([setting, saved]) => (
          <div key={setting} className="contents">
            <span>{ACCOUNT_LABELS[setting]}</span>
            <SavedInput
              label={ACCOUNT_LABELS[setting]}
              value={saved ?? ""}
              save={(value) => call("set_provider_account", { provider: id, setting, value })}
            />
          </div>
        ))}
        <span>API key</span>
        <div>
          <div className="row">
            <Input
              type="password"
              aria-label="API key"
              placeholder={key ? "Paste another key" : "Paste a key"}
              value={pasted}
              onValue={setPasted}
              onEnter={() => void attempt(saveAndTest)}
            />
            <Button variant={pasted ? "primary" : "default"} busy={test?.state === "running"} onClick={saveAndTest}>
              {pasted ? "Save and test" : "Test"}
            </Button>
            {(key?.type === "keychain" || key?.type === "memory") && <Button onClick={removeKey}>Remove key</Button>}
          </div>
          {key?.type !== "memory" && <p className="field-hint">{keyHint(key, provider.keyVariable)}</p>}
        </div>
      </div>
      {key?.type === "memory" && (
        <Notice tone="warning">
          No system keychain is available, so this key is held only until Readback closes. To keep it, start a keychain
          {provider.keyVariable ? ` or set ${provider.keyVariable}.` : ", or use a ${VAR} in models.json."}
        </Notice>
      )}
      {test?.state === "failed" && <ErrorNotice error={test.error} />}
      {test?.state === "passed" && (
        <Notice tone="success">
          The connection works{test.offered.length > 0 && `, and offers ${plural(test.offered.length, "model")}`}.
        </Notice>
      )}
      <ProviderModels provider={provider} offered={test?.state === "passed" ? test.offered : []} />
      {!provider.builtIn && (
        <div>
          <Button onClick={() => setRemoving(true)}>Remove server</Button>
        </div>
      )}
      {removing && (
        <Dialog
          title={`Remove ${provider.name}?`}
          description="Its entry in models.json and its saved key are deleted. Sessions that used it stay."
          submit={{ label: "Remove", danger: true, run: () => call("remove_provider", { provider: id }) }}
          onClose={() => setRemoving(false)}
        />
      )}
    </div>
  );
}

function keyHint(key: KeySource | null, variable: string | null) {
  if (key?.type === "keychain") return "A key is saved, encrypted.";
  if (key?.type === "variable") return `Using the key in ${key.name}. A pasted key takes its place.`;
  if (key?.type === "file") return "Using the key written in models.json. A pasted key takes its place.";
  return variable ? `Or set ${variable} where Readback is started.` : "Only if the server asks for one.";
}
