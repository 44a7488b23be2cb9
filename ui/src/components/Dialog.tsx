import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useRef, useState, type ReactNode, type SubmitEvent } from "react";
import { Button, IconButton } from "./Button";
import { ErrorNotice } from "./States";

interface DialogProps {
  title: string;
  description?: ReactNode;
  width?: number;
  onClose: () => void;
  /** Before `onClose`, when Cancel is pressed. Esc and the cross only close. */
  onCancel?: () => void;
  /** Adds Cancel and this button, which Enter presses. The dialog closes when `run` succeeds, and shows its error if not. */
  submit?: { label: string; run: () => unknown; danger?: boolean; disabled?: boolean };
  /** Buttons of your own, for the footer. */
  footer?: ReactNode;
  children?: ReactNode;
}

/** What `submit.run` returns when another step follows in the dialog's place. */
export const STAY_OPEN = Symbol();

/** Open while it is mounted. */
export function Dialog({ title, description, width = 480, onClose, onCancel, submit, footer, children }: DialogProps) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const opener = useRef(document.activeElement);

  async function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    event.stopPropagation();
    if (!submit || busy) return;
    setBusy(true);
    try {
      if ((await submit.run()) !== STAY_OPEN) onClose();
    } catch (thrown) {
      setError(thrown);
    } finally {
      setBusy(false);
    }
  }

  function cancel() {
    onCancel?.();
    onClose();
  }

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content
          className="dialog"
          style={{ width }}
          {...(description ? {} : { "aria-describedby": undefined })}
          // A stray click must not throw away a half-filled form.
          onInteractOutside={(event) => (submit || footer) && event.preventDefault()}
          onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
        >
          <form className="fill" onSubmit={onSubmit}>
            <div className="dialog-head">
              <Radix.Title>{title}</Radix.Title>
              {description && <Radix.Description className="muted">{description}</Radix.Description>}
            </div>
            <div className="dialog-body">
              {children}
              {error !== undefined && <ErrorNotice error={error} />}
            </div>
            {(submit || footer) && (
              <div className="dialog-foot">
                {footer}
                {submit && (
                  <>
                    <Button onClick={cancel}>Cancel</Button>
                    <Button
                      type="submit"
                      variant={submit.danger ? "danger" : "primary"}
                      busy={busy}
                      disabled={submit.disabled}
                    >
                      {submit.label}
                    </Button>
                  </>
                )}
              </div>
            )}
          </form>
          <IconButton className="dialog-close" icon={X} label="Close" onClick={onClose} />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
