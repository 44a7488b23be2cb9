import { Dialog } from "@/components";
import { fileName } from "@/lib/format";
import { runSample } from "./sample";

export default function OwnFolder({ folder, onClose }: { folder: string; onClose: () => void }) {
  return (
    <Dialog
      title={`Read ${fileName(folder)}`}
      onClose={onClose}
      submit={{ label: "Read", run: () => runSample({ folder }) }}
    />
  );
}
