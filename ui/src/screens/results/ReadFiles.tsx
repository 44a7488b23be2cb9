// Reading files with no script. A folder becomes a collection, unless it is to be read just once.
import { FilePlus, FolderPlus, X } from "lucide-react";
import { useState } from "react";
import { call, pickFiles, pickFolder, useQuery, type CollectionSummary } from "@/api";
import { navigate } from "@/app/routes";
import { Button, Checkbox, Dialog, Field, IconButton, Input, Notice, STAY_OPEN } from "@/components";
import { fileName, formatCount } from "@/lib/format";
import { useRemembered } from "@/lib/useRemembered";
import { startUpdate } from "./collections";
import { BLANK_SETUP, SetupForm, toDefinition } from "./SetupForm";

const PATHS_LISTED = 6;

interface ReadFilesProps {
  paths: string[];
  collections: CollectionSummary[];
  onPaths: (paths: string[]) => void;
  onClose: () => void;
}

export function ReadFiles({ paths, collections, onPaths, onClose }: ReadFilesProps) {
  // The form opens as it was last left, so a slip of Esc loses nothing.
  const [setup, setSetup] = useRemembered("read files", BLANK_SETUP);
  const [typedName, setTypedName] = useState<string>();
  const [wantsCollection, setWantsCollection] = useState(true);
  const [referenceDate, setReferenceDate] = useState("");
  const [fresh, setFresh] = useState(false);
  const only = paths.length === 1 ? paths[0] : undefined;
  const folderQuery = useQuery("is_folder", only ? { path: only } : undefined);
  const folder = folderQuery.data ? only : undefined;
  const isKept = folder !== undefined && wantsCollection;
  const name = typedName ?? fileName(folder ?? "");
  const reading = collections.find(({ definition }) => folder && definition.folder === folder);

  const add = (added: (string | null)[]) => onPaths([...new Set([...paths, ...added.filter((path) => path !== null)])]);

  async function start() {
    const definition = toDefinition(setup, folder);
    if (isKept) {
      await call("create_collection", { name, definition });
      startUpdate(name);
      navigate({ screen: "results", collection: name.trim() }, { replace: true });
    } else {
      const { task, textColumn, reader: model, locale } = definition;
      const options = { model, locale, referenceDate: referenceDate || undefined, fresh: fresh || undefined };
      const { run } = await call("start_batch", { request: { paths, textColumn, task, options } });
      navigate({ screen: "results", run }, { replace: true });
    }
    setSetup({ ...setup, textColumn: undefined });
    // The new route has closed it.
    return STAY_OPEN;
  }

  return (
    <Dialog
      title="Read files"
      description="Each file becomes a row. PDFs, scans, Office files, mail, web pages and text can be read."
      width={680}
      onClose={onClose}
      submit={{ label: "Read", run: start, disabled: paths.length === 0 || folderQuery.isLoading }}
    >
      <div className="batch-paths">
        {paths.slice(0, PATHS_LISTED).map((path) => (
          <span key={path} className="well row" title={path}>
            <span className="truncate">{fileName(path)}</span>
            <IconButton
              size="small"
              icon={X}
              label={`Leave out ${fileName(path)}`}
              onClick={() => onPaths(paths.filter((other) => other !== path))}
            />
          </span>
        ))}
        {paths.length > PATHS_LISTED && (
          <span className="muted">and {formatCount(paths.length - PATHS_LISTED)} more</span>
        )}
        <Button icon={FolderPlus} onClick={async () => add([await pickFolder("Choose a folder to read")])}>
          Add a folder
        </Button>
        <Button icon={FilePlus} onClick={async () => add(await pickFiles("Choose files to read"))}>
          Add files
        </Button>
      </div>
      {reading && (
        <Notice
          tone="accent"
          actions={
            <Button size="small" onClick={() => navigate({ screen: "results", collection: reading.name })}>
              Open it
            </Button>
          }
        >
          The collection “{reading.name}” already reads this folder.
        </Notice>
      )}
      <SetupForm setup={setup} onSetup={setSetup} paths={paths} collections={collections} isLasting={isKept}>
        {!isKept && (
          <Field label="Reference date" hint={'What "tomorrow" and a date with no year count from.'}>
            <Input placeholder="YYYY-MM-DD" value={referenceDate} onValue={setReferenceDate} />
          </Field>
        )}
      </SetupForm>
      {!isKept && (
        <Checkbox checked={fresh} onValue={setFresh}>
          Read afresh what was read before. A hosted reader bills it again.
        </Checkbox>
      )}
      {folder && (
        <div className="row">
          <Checkbox checked={wantsCollection} onValue={setWantsCollection}>
            Keep reading new files, as the collection
          </Checkbox>
          <Input
            className="grow"
            aria-label="Name of the collection"
            disabled={!wantsCollection}
            value={name}
            onValue={setTypedName}
          />
        </div>
      )}
    </Dialog>
  );
}
