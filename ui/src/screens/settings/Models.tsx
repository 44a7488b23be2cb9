import { useQuery, type ModelKind, type OcrEngine, type PreferenceChange } from "@/api";
import { attempt, Loaded, Section, Select } from "@/components";
import { OnDevice } from "./OnDevice";
import { Row, setPreference, usePreferences } from "./parts";
import { Thresholds } from "./Thresholds";

const OCR_ENGINES: { value: OcrEngine | ""; label: string }[] = [
  { value: "", label: "Automatic" },
  { value: "pp-ocr", label: "local/ocr" },
  { value: "tesseract", label: "Tesseract" },
];

const readerHint = (job: string, reader: string) =>
  `${job} ${reader.startsWith("local/") ? "Text stays on this computer." : "Hosted: it gets text only with your consent."}`;

export function Models() {
  return (
    <Loaded query={usePreferences()}>
      {(preferences) => (
        <>
          <Section title="Defaults" description="Models appear here once their provider is set up.">
            <div className="card">
              <Row title="Chat model" hint="For new sessions. Each session can change its own.">
                <DefaultModel label="Chat model" kind="chat" setting="defaultModel" value={preferences.defaultModel} />
              </Row>
              <Row title="Extractor" hint={readerHint("Reads fields.", preferences.defaultExtractor)}>
                <DefaultModel
                  label="Extractor"
                  kind="extractor"
                  setting="defaultExtractor"
                  value={preferences.defaultExtractor}
                />
              </Row>
              <Row title="Classifier" hint={readerHint("Answers questions.", preferences.defaultClassifier)}>
                <DefaultModel
                  label="Classifier"
                  kind="classifier"
                  setting="defaultClassifier"
                  value={preferences.defaultClassifier}
                />
              </Row>
              <Row
                title="Scans and photos"
                hint="Read on this computer. Automatic uses Tesseract if local/ocr cannot be had."
              >
                <Select
                  className="setting-wide"
                  aria-label="Scans and photos"
                  value={preferences.ocrEngine ?? ""}
                  options={OCR_ENGINES}
                  onValue={(engine) => void attempt(() => setPreference({ key: "ocrEngine", value: engine || null }))}
                />
              </Row>
            </div>
          </Section>
          <OnDevice />
          <Thresholds preferences={preferences} />
        </>
      )}
    </Loaded>
  );
}

interface DefaultModelProps {
  label: string;
  kind: ModelKind;
  setting: Extract<PreferenceChange["key"], `default${string}`>;
  value: string | null;
}

function DefaultModel({ label, kind, setting, value }: DefaultModelProps) {
  const usable = useQuery("usable_models", { kind }, { on: ["settings"] }).data ?? [];
  const options = usable.map(({ provider, id, type }) => ({
    value: `${provider}/${id}`,
    label: `${provider}/${id}${type === kind ? "" : " (chat model)"}`,
  }));
  if (value && !options.some((option) => option.value === value)) options.unshift({ value, label: value });
  if (kind === "chat") options.unshift({ value: "", label: "None" });
  return (
    <Select
      className="setting-wide"
      aria-label={label}
      value={value ?? ""}
      options={options}
      onValue={(chosen) => void attempt(() => setPreference({ key: setting, value: chosen || null }))}
    />
  );
}
