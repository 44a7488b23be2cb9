import { Lock, LockOpen } from "lucide-react";
import type { ServerValue } from "@/api";
import { Button } from "@/components";

/** By a value's label: whether the user wants it sealed. */
export type Sealing = Record<string, boolean>;

/** Each value of an entry, as a button that moves it into the secret store or out of it. */
export function Seals({ values, onChoose }: { values: ServerValue[]; onChoose: (choice: Sealing) => void }) {
  if (values.length === 0) return null;
  return (
    <div className="server-seals" role="group" aria-label="Values for the secret store">
      {values.map(({ label, sealed, shown }) => {
        const name = label.startsWith("argument-") && shown !== null && !sealed ? shown : label;
        return (
          <Button
            key={label}
            size="small"
            variant={sealed ? undefined : "ghost"}
            icon={sealed ? Lock : LockOpen}
            aria-label={`${sealed ? "Unseal" : "Seal"} ${name}`}
            title={sealed ? "In the secret store. Click to unseal." : "Plain text in mcp.json. Click to seal."}
            onClick={() => onChoose({ [label]: !sealed })}
          >
            <span className="truncate">{name}</span>
          </Button>
        );
      })}
    </div>
  );
}
