import { Braces, FileDown, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { call, pickSavePath, type TranscriptFormat } from "@/api";
import { navigate } from "@/app/routes";
import { Dialog, Field, Input, toast, type MenuItem } from "@/components";
import { discardDraft } from "./drafts";

/** What can be done to a session as a whole, and the dialog that it may need. */
export function useSessionMenu({ id: session, title }: { id: string; title: string }, isShown: boolean) {
  const [newTitle, setNewTitle] = useState<string>();
  const [deleting, setDeleting] = useState(false);

  async function save(format: TranscriptFormat, extension: string) {
    const path = await pickSavePath(`${title.replace(/[^\p{L}\p{N}]+/gu, " ").trim() || "session"}.${extension}`);
    if (!path) return;
    await call("save_session_export", { session, format, path });
    toast(`Saved ${path}`);
  }

  async function erase() {
    await call("delete_session", { session });
    discardDraft(session);
    if (isShown) navigate({ screen: "chat" }, { replace: true });
  }

  const items: MenuItem[] = [
    {
      title: "Rename",
      icon: Pencil,
      keys: isShown ? "f2" : undefined,
      whileTyping: true,
      run: () => setNewTitle(title),
    },
    { title: "Export as Markdown", icon: FileDown, run: () => save("markdown", "md") },
    { title: "Export as JSON", icon: Braces, run: () => save("json", "json") },
    { title: "Delete", icon: Trash2, danger: true, run: () => setDeleting(true) },
  ];
  const dialog = deleting ? (
    <Dialog
      title={`Delete “${title}”?`}
      description="Its messages, runs and reviews are erased, with each saved source that no other session uses. This cannot be undone."
      onClose={() => setDeleting(false)}
      submit={{ label: "Delete", danger: true, run: erase }}
    />
  ) : (
    newTitle !== undefined && (
      <Dialog
        title="Rename the session"
        onClose={() => setNewTitle(undefined)}
        submit={{ label: "Rename", run: () => call("rename_session", { session, title: newTitle }) }}
      >
        <Field label="Title">
          <Input value={newTitle} onValue={setNewTitle} />
        </Field>
      </Dialog>
    )
  );
  return { items, dialog };
}
