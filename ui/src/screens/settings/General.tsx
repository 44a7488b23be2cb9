import { setTheme, useTheme, type Theme } from "@/app/theme";
import { Loaded, Section, Segmented, type Choice } from "@/components";
import { Row, SavedInput, setPreference, usePreferences } from "./parts";

const THEME_CHOICES: Choice<Theme>[] = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

export function General() {
  const theme = useTheme((state) => state.theme);
  return (
    <>
      <Section title="Appearance">
        <div className="card">
          <Row title="Theme">
            <Segmented label="Theme" value={theme} options={THEME_CHOICES} onValue={setTheme} />
          </Row>
        </div>
      </Section>
      <Loaded query={usePreferences()}>
        {({ locale, currency, instructions }) => (
          <>
            <Section title="Numbers and dates">
              <div className="card">
                <Row
                  title="Locale"
                  hint="Settles 03/04/2026 and 1,234 when a document does not. With none, such values go to review."
                >
                  <SavedInput
                    className="setting-narrow"
                    label="Locale"
                    placeholder="e.g. de-DE"
                    value={locale ?? ""}
                    save={(value) => setPreference({ key: "locale", value })}
                  />
                </Row>
                <Row title="Currency" hint="Given to new readings of an amount whose document names none.">
                  <SavedInput
                    className="setting-narrow"
                    label="Currency"
                    placeholder="e.g. EUR"
                    value={currency ?? ""}
                    save={(value) => setPreference({ key: "currency", value })}
                  />
                </Row>
              </div>
            </Section>
            <Section
              title="Instructions"
              description="Sent to the chat model in every session. Saved when you leave the field."
            >
              <SavedInput
                multiline
                label="Instructions"
                placeholder="Answer briefly. Amounts are in euros unless the source says otherwise."
                value={instructions ?? ""}
                save={(value) => setPreference({ key: "instructions", value })}
              />
            </Section>
          </>
        )}
      </Loaded>
    </>
  );
}
