import { useDownloads } from "@/api";
import { Progress } from "@/components";
import { formatBytes } from "@/lib/format";

/** A bar for each on-device model that is being fetched. */
export function Downloads() {
  return Object.values(useDownloads())
    .filter(({ done, total }) => done < total)
    .map(({ model, done, total }) => (
      <div key={model} className="download">
        <p className="row small">
          <span className="grow truncate">Downloading {model}, this once</span>
          <span className="faint numeric">
            {formatBytes(done)} of {formatBytes(total)}
          </span>
        </p>
        <Progress label={`Download of ${model}`} value={done / total} />
      </div>
    ));
}
