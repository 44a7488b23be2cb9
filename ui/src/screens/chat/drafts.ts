// What the user has typed or attached and not yet sent, by session. It outlives a switch of session, and a restart.
import { create } from "zustand";
import { call, type AttachmentInput, type Effort } from "@/api";

export interface Draft {
  text: string;
  attachments: AttachmentInput[];
  /** These four are for a session that has yet to start. */
  model?: string;
  effort?: Effort;
  workspace?: string;
  instructions?: string;
}

/** The key of the draft that starts a session. */
export const NEW = "new";
const BLANK: Draft = { text: "", attachments: [] };

const useDrafts = create<Record<string, Draft>>(() => ({}));
const saving = new Set<string>();

// A record that cannot be opened is reported by the window itself.
void call("drafts", {}).then(
  (saved) => {
    const drafts = Object.fromEntries(saved.map(([key, json]) => [key, JSON.parse(json) as Draft]));
    useDrafts.setState((typedMeanwhile) => ({ ...drafts, ...typedMeanwhile }));
  },
  () => undefined,
);

/** Pasted files are not kept. */
function toSave(typed: Draft) {
  const attachments = typed.attachments.filter((one) => "path" in one);
  const isBlank = Object.values({ ...typed, attachments }).every((part) => !part?.length);
  return isBlank ? undefined : JSON.stringify({ ...typed, attachments });
}

/** Saves at once, since the window may close at any moment. What is typed during a save goes with the next. */
async function save(session: string) {
  saving.add(session);
  for (let saved: Draft | undefined; saved !== draftOf(session);) {
    saved = draftOf(session);
    // After a failure the draft is still in the page, and sending names the cause.
    await call("save_draft", { session, draft: toSave(saved) }).catch(() => undefined);
  }
  saving.delete(session);
}

function setDraft(key: string, draft: Draft) {
  useDrafts.setState({ [key]: draft });
  if (!saving.has(key)) void save(key);
}

export const useDraft = (key: string) => useDrafts((drafts) => drafts[key] ?? BLANK);

export const draftOf = (key: string) => useDrafts.getState()[key] ?? BLANK;

export const changeDraft = (key: string, change: Partial<Draft>) => setDraft(key, { ...draftOf(key), ...change });

export const discardDraft = (key: string) => setDraft(key, BLANK);

export const attach = (key: string, added: AttachmentInput[]) =>
  changeDraft(key, { attachments: [...draftOf(key).attachments, ...added] });

export const addText = (key: string, text: string) =>
  changeDraft(key, { text: [draftOf(key).text, text].filter(Boolean).join("\n\n") });

/** For a file that has no path, such as a pasted image. */
export function asAttachment(file: File): Promise<AttachmentInput> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: (reader.result as string).replace(/^.*?;base64,/, "") });
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Attach it with the paper clip.`));
    reader.readAsDataURL(file);
  });
}
