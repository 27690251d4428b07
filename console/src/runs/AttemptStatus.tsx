import { History } from "lucide-react";
import { Badge, StatusBadge, statusText } from "../ui/index.ts";
import type { Attempt } from "./attempts.ts";

export function AttemptStatus({ attempt: { status, reused } }: { attempt: Attempt }) {
  if (!reused) return <StatusBadge status={status} />;
  return (
    <Badge title={`${statusText(reused)} in the earlier run`}>
      <History /> Reused
    </Badge>
  );
}
