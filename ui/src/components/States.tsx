// What shows in place of content: nothing yet, still loading, or failed.
import { CircleAlert, CircleCheck, Info, TriangleAlert, type LucideIcon } from "lucide-react";
import { Component, type ReactNode } from "react";
import { asApiError, type Query } from "@/api";
import { Button } from "./Button";
import { Spinner, type Tone } from "./Indicators";

export function EmptyState({
  icon: Icon,
  title,
  actions,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="state">
      {Icon && <Icon className="state-icon" />}
      <h2>{title}</h2>
      {children && <div className="state-text">{children}</div>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

/** It appears only after a moment, so a quick load shows nothing. */
export function Loading({ label = "Loading…" }: { label?: string }) {
  return (
    <div className="state loading" role="status">
      <Spinner />
      {label}
    </div>
  );
}

export function ErrorState({
  title = "This could not be loaded",
  error,
  onRetry,
}: {
  title?: string;
  error: unknown;
  onRetry?: () => unknown;
}) {
  return (
    <EmptyState icon={CircleAlert} title={title} actions={onRetry && <Button onClick={onRetry}>Try again</Button>}>
      <p role="alert">{asApiError(error).message}</p>
    </EmptyState>
  );
}

/** Shows a query's data, or its loading or error state. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  if (query.error) return <ErrorState error={query.error} onRetry={() => query.refetch()} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

const NOTICE_ICONS = { neutral: Info, accent: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

/** A message among other content. */
export function Notice({
  tone = "neutral",
  actions,
  children,
}: {
  tone?: Tone;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="notice-text">{children}</div>
      {actions}
    </div>
  );
}

export const ErrorNotice = ({ error }: { error: unknown }) => (
  <Notice tone="danger">{asApiError(error).message}</Notice>
);

/** Waits for lazily loaded children, and keeps their crash from taking the window with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError = (error: unknown) => ({ error });

  render() {
    const { error } = this.state;
    if (error === undefined) return this.props.children;
    return <ErrorState title="This view failed" error={error} onRetry={() => this.setState({ error: undefined })} />;
  }
}
