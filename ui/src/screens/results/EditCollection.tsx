import { FolderOpen } from "lucide-react";
import { call, pickFolder, type CollectionSummary } from "@/api";
import { navigate } from "@/app/routes";
import { Button, Dialog, Field, Input } from "@/components";
import { fileName } from "@/lib/format";
import { forget, useRemembered } from "@/lib/useRemembered";
import { startUpdate } from "./collections";
import { SetupForm, toDefinition, toSetup } from "./SetupForm";

export function EditCollection({ collection, onClose }: { collection: CollectionSummary; onClose: () => void }) {
  const { session, definition } = collection;
  // A draft that Esc left is of no use once the collection has changed elsewhere.
  const key = `edit ${session} ${JSON.stringify([collection.name, definition])}`;
  const [draft, setDraft] = useRemembered(key, {
    name: collection.name,
    folder: definition.folder,
    setup: toSetup(definition),
  });
  const { name, folder, setup } = draft;
  const discard = () => forget(`edit ${session}`);

  async function chooseFolder() {
    setDraft({ ...draft, folder: (await pickFolder("Choose the collection’s folder")) ?? folder });
  }

  async function save() {
    const edited = toDefinition(setup, folder);
    // Saving other changes does not give back a consent that was revoked.
    const namesReader = folder !== definition.folder || edited.reader !== (definition.reader ?? undefined);
    await call("edit_collection", { name: collection.name, newName: name, definition: edited, namesReader });
    discard();
    startUpdate(name);
    navigate({ screen: "results", collection: name.trim() }, { replace: true });
  }

  return (
    <Dialog
      title={`Edit “${collection.name}”`}
      description="Only new and changed fields are read. Your reviews are kept."
      width={680}
      onClose={onClose}
      onCancel={discard}
      submit={{ label: "Save", run: save }}
    >
      <div className="form-pair collection-place">
        <Field label="Name">
          <Input value={name} onValue={(name) => setDraft({ ...draft, name })} />
        </Field>
        <Button icon={FolderOpen} title={folder ?? undefined} onClick={chooseFolder}>
          <span className="truncate">{folder ? `Folder: ${fileName(folder)}` : "Choose a folder"}</span>
        </Button>
      </div>
      <SetupForm
        setup={setup}
        onSetup={(setup) => setDraft({ ...draft, setup })}
        paths={folder ? [folder] : []}
        isLasting
      />
    </Dialog>
  );
}
