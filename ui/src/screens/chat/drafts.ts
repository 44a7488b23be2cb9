// What the user has typed or attached and not yet sent, by session. It outlives a switch of session, and a restart.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { AttachmentInput } from "@/api";

export interface Draft {
  text: string;
  attachments: AttachmentInput[];
  /** These three are for a session that has yet to start. */
  model?: string;
  workspace?: string;
  instructions?: string;
}

/** The key of the draft that starts a session. */
export const NEW = "new";
const BLANK: Draft = { text: "", attachments: [] };
/** The page's storage takes about 5 MB in all. */
const LONGEST_KEPT = 200_000;

const useDrafts = create(
  persist<Record<string, Draft>>(() => ({}), {
    name: "drafts",
    partialize: (drafts) =>
      Object.fromEntries(
        Object.entries(drafts)
          .filter(([, { text }]) => text && text.length <= LONGEST_KEPT)
          .map(([key, draft]) => [key, { ...draft, attachments: draft.attachments.filter((one) => "path" in one) }]),
      ),
  }),
);

export const useDraft = (key: string) => useDrafts((drafts) => drafts[key] ?? BLANK);

export const draftOf = (key: string) => useDrafts.getState()[key] ?? BLANK;

export const changeDraft = (key: string, change: Partial<Draft>) =>
  useDrafts.setState({ [key]: { ...draftOf(key), ...change } });

export const discardDraft = (key: string) => useDrafts.setState({ [key]: BLANK });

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
