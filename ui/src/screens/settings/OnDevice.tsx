import { Check, Download, FolderOpen, Pause, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { call, pickFolder, useEvents, useQuery, type OnDeviceModel } from "@/api";
import { attempt, Badge, Button, Dialog, Loaded, Menu, Progress, Section } from "@/components";
import { formatBytes } from "@/lib/format";
import { Row } from "./parts";

export function OnDevice() {
  // A run downloads a model at first use, too.
  const models = useQuery("on_device_models", {}, { on: ["settings", (event) => event.type === "runEnded"] });
  return (
    <Section title="On this device" description="Downloaded once from Hugging Face. After that they use no network.">
      <Loaded query={models}>
        {(all) => (
          <div className="card">
            {all.map((model) => (
              <ModelRow key={model.standard.model} {...model} />
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

function ModelRow({ standard, folder, downloading }: OnDeviceModel) {
  const { model, repository, licence, size, ready, onDisk } = standard;
  const [reported, setReported] = useState(0);
  const [deleting, setDeleting] = useState(false);
  useEvents((event) => event.type === "download" && event.model === model && setReported(event.done));
  const done = Math.max(reported, standard.downloaded);

  async function chooseFolder() {
    const chosen = await pickFolder(`Folder for ${model}`);
    if (chosen) await call("set_model_folder", { model, folder: chosen });
  }

  async function deleteDownload() {
    await call("delete_download", { model });
    setReported(0);
  }

  const sizeText = ready ? `${formatBytes(onDisk)} on disk` : formatBytes(size);
  return (
    <Row title={model} hint={folder ?? `${repository} · ${licence} · ${sizeText}`}>
      {folder || ready ? (
        <Badge tone="success" icon={Check}>
          {folder ? "Your own folder" : "Downloaded"}
        </Badge>
      ) : (
        <>
          {(downloading || done > 0) && (
            <div className="model-download">
              <Progress label={`Download of ${model}`} value={done / size} />
              <span className="small faint numeric">
                {formatBytes(done)} of {formatBytes(size)}
              </span>
            </div>
          )}
          {downloading ? (
            <Button icon={Pause} aria-label={`Pause ${model}`} onClick={() => call("pause_download", { model })}>
              Pause
            </Button>
          ) : (
            <Button
              icon={Download}
              aria-label={`${done > 0 ? "Resume" : "Download"} ${model}`}
              onClick={() => void attempt(() => call("download_model", { model }))}
            >
              {done > 0 ? "Resume" : "Download"}
            </Button>
          )}
        </>
      )}
      <Menu
        label={`More for ${model}`}
        items={[
          { title: "Use my own folder…", icon: FolderOpen, run: chooseFolder },
          {
            title: "Use the standard model",
            icon: Undo2,
            enabled: folder !== null,
            run: () => call("set_model_folder", { model, folder: null }),
          },
          {
            title: "Delete the download…",
            icon: Trash2,
            danger: true,
            enabled: onDisk > 0,
            run: () => setDeleting(true),
          },
        ]}
      />
      {deleting && (
        <Dialog
          title={`Delete ${repository}?`}
          description={`This frees ${formatBytes(onDisk)} in the Hugging Face cache, which other programs share. The model downloads again when it is next needed.`}
          submit={{ label: "Delete", danger: true, run: deleteDownload }}
          onClose={() => setDeleting(false)}
        />
      )}
    </Row>
  );
}
