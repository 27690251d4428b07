import { CircleAlert, CircleCheck, Info, LoaderCircle, SearchX, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/client.ts";
import { Button } from "./Button.tsx";
import type { Tone } from "./Status.tsx";
import "./States.css";

interface EmptyProps {
  icon?: LucideIcon;
  tone?: Tone;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, tone = "info", title, action, children }: EmptyProps) {
  return (
    <div className="empty-state" data-tone={tone}>
      {Icon && (
        <span className="empty-icon">
          <Icon />
        </span>
      )}
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action && <div className="row">{action}</div>}
    </div>
  );
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export function ErrorState({ error, retry }: { error: unknown; retry?: () => void }) {
  const missing = error instanceof ApiError && error.status === 404;
  return (
    <EmptyState
      icon={missing ? SearchX : CircleAlert}
      tone={missing ? "neutral" : "danger"}
      title={missing ? "Not found" : "This could not be loaded"}
      action={retry && <Button onClick={retry}>Try again</Button>}
    >
      <span role="alert">{messageOf(error)}</span>
    </EmptyState>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

interface Query<T> {
  data: T | undefined;
  error: unknown;
  refetch: () => Promise<unknown>;
}

/** Shows a query's data once it is there. Data that was loaded stays when a refresh fails. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} retry={() => void query.refetch()} /> : <Loading />;
}

const icons = { neutral: Info, info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

export function Notice({ tone = "info", action, children }: { tone?: Tone; action?: ReactNode; children: ReactNode }) {
  const Icon = icons[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}
