// What the sections of Settings share.
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { asApiError, call, useQuery, type PreferenceChange } from "@/api";
import { attempt, Input, TextArea } from "@/components";

export const usePreferences = () => useQuery("preferences", {}, { on: ["settings"] });

export const setPreference = (change: PreferenceChange) => call("set_preference", { change });

/** One line of a card: what a setting is, and its control at the right. */
export function Row({ title, hint, children }: { title: ReactNode; hint?: ReactNode; children?: ReactNode }) {
  return (
    <div className="card-row setting-row">
      <div className="grow">
        <div className="setting-title">{title}</div>
        {hint && <div className="small muted">{hint}</div>}
      </div>
      {children}
    </div>
  );
}

interface SavedInputProps {
  label: string;
  value: string;
  placeholder?: string;
  multiline?: boolean;
  className?: string;
  save: (text: string) => Promise<unknown>;
}

/** Saves on Enter and on leaving. Text that is refused stays in the field, above the reason. */
export function SavedInput({ label, value, multiline, className, save, placeholder }: SavedInputProps) {
  // A draft is shown until the saved value moves on from the one that it was typed over.
  const [draft, setDraft] = useState<{ text: string; over: string; state?: "saved" | { error: string } }>();
  const current = draft?.over === value ? draft : undefined;
  const error = typeof current?.state === "object" ? current.state.error : undefined;

  async function commit() {
    if (!current || current.state === "saved") return;
    const state = await save(current.text).then(
      () => "saved" as const,
      (thrown) => ({ error: asApiError(thrown).message }),
    );
    setDraft((latest) => (latest === current ? { ...current, state } : latest));
  }

  // Leaving the screen by a shortcut removes the field with no blur.
  const saveUnsaved = useEffectEvent(() => current && !current.state && attempt(() => save(current.text)));
  useEffect(() => () => void saveUnsaved(), []);

  const shared = {
    "aria-label": label,
    "aria-invalid": error !== undefined,
    placeholder,
    value: current?.text ?? value,
    onValue: (text: string) => setDraft({ text, over: value }),
    onBlur: commit,
  };
  if (draft && !current) setDraft(undefined);
  return (
    <div className={className}>
      {multiline ? <TextArea {...shared} rows={7} /> : <Input {...shared} onEnter={commit} />}
      {error && (
        <p className="field-error" role="alert">
          {error}
        </p>
      )}
    </div>
  );
}
