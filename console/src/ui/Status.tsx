import {
  Ban,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CirclePlay,
  CircleX,
  Clock,
  ClockAlert,
  LoaderCircle,
  Redo2,
  TriangleAlert,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import "./Status.css";

export type Tone = "neutral" | "success" | "danger" | "warning" | "info";

const looks: Record<string, { tone: Tone; icon: LucideIcon } | undefined> = {
  Succeeded: { tone: "success", icon: CircleCheck },
  Failed: { tone: "danger", icon: CircleX },
  TimedOut: { tone: "danger", icon: ClockAlert },
  InProgress: { tone: "info", icon: LoaderCircle },
  Queued: { tone: "neutral", icon: Clock },
  Waiting: { tone: "neutral", icon: Clock },
  Cancelled: { tone: "warning", icon: Ban },
  Interrupted: { tone: "warning", icon: TriangleAlert },
  Missed: { tone: "warning", icon: TriangleAlert },
  OutcomeUnknown: { tone: "warning", icon: TriangleAlert },
  Skipped: { tone: "neutral", icon: Redo2 },
  Started: { tone: "success", icon: CirclePlay },
  Stopped: { tone: "neutral", icon: CirclePause },
};

export const toneOf = (status: string): Tone => looks[status]?.tone ?? "neutral";

/** "InProgress" as "In progress". */
export const statusText = (status: string) =>
  status.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

export function StatusIcon({ status }: { status: string }) {
  const Icon = looks[status]?.icon ?? CircleDashed;
  return <Icon className={Icon === LoaderCircle ? "status-icon spin" : "status-icon"} data-tone={toneOf(status)} />;
}

export function StatusBadge({ status }: { status: string }) {
  return (
    <Badge tone={toneOf(status)}>
      <StatusIcon status={status} />
      {statusText(status)}
    </Badge>
  );
}

export function Badge({ tone = "neutral", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {children}
    </span>
  );
}
