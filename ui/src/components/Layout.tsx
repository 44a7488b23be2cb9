import { ChevronRight, FolderInput } from "lucide-react";
import { useState, type ReactNode } from "react";

/** A screen: a title bar over content that fills the rest. */
export function Screen({
  title,
  detail,
  actions,
  children,
}: {
  title: ReactNode;
  detail?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="fill">
      <header className="screen-head">
        <h1 className="truncate">{title}</h1>
        <div className="row grow muted">{detail}</div>
        {actions}
      </header>
      <div className="fill">{children}</div>
    </div>
  );
}

/** A scrolling column of readable width. */
export function Page({ children }: { children: ReactNode }) {
  return (
    <div className="scroll">
      <div className="page">{children}</div>
    </div>
  );
}

export function Section({
  title,
  description,
  actions,
  children,
}: {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <section className="stack">
      <div className="row">
        <div className="grow">
          <h2>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** Folded content, which is mounted only while open. */
export function Disclosure({
  summary,
  defaultOpen = false,
  children,
}: {
  summary: ReactNode;
  defaultOpen?: boolean;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(defaultOpen);
  return (
    <div className="disclosure">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        {summary}
      </button>
      {open && children}
    </div>
  );
}

/** Covers the screen while files hover over it. */
export function DropHint({ children }: { children: ReactNode }) {
  return (
    <div className="drop-hint">
      <FolderInput />
      {children}
    </div>
  );
}
