import {
  ArrowRight,
  Box,
  Braces,
  Check,
  CircleX,
  Copy,
  DatabaseZap,
  FileSearch,
  Funnel,
  GitFork,
  Globe,
  Hourglass,
  ListChecks,
  ListPlus,
  NotebookText,
  Redo2,
  Repeat,
  RotateCw,
  ScrollText,
  Search,
  Split,
  Trash2,
  Webhook,
  Workflow,
  X,
  type LucideIcon,
} from "lucide-react";
import type { Tone } from "../ui/Status.tsx";
import type { Condition } from "./activities.ts";

/** The portal's colours and words for each condition. */
export const conditionLooks: Record<Condition, { label: string; tone: Tone; icon: LucideIcon }> = {
  Succeeded: { label: "On success", tone: "success", icon: Check },
  Failed: { label: "On fail", tone: "danger", icon: X },
  Completed: { label: "On completion", tone: "info", icon: ArrowRight },
  Skipped: { label: "On skip", tone: "neutral", icon: Redo2 },
};

const icons = new Map<string, LucideIcon>(
  Object.entries({
    AppendVariable: ListPlus,
    Copy,
    DatabricksNotebook: NotebookText,
    Delete: Trash2,
    ExecutePipeline: Workflow,
    Fail: CircleX,
    Filter: Funnel,
    ForEach: Repeat,
    GetMetadata: FileSearch,
    IfCondition: GitFork,
    InvokePipeline: Workflow,
    Lookup: Search,
    Script: ScrollText,
    SetVariable: Braces,
    SqlPoolStoredProcedure: DatabaseZap,
    SqlServerStoredProcedure: DatabaseZap,
    Switch: Split,
    SynapseNotebook: NotebookText,
    TridentNotebook: NotebookText,
    Until: RotateCw,
    Validation: ListChecks,
    Wait: Hourglass,
    WebActivity: Globe,
    WebHook: Webhook,
  }),
);

export function ActivityIcon({ type }: { type: string }) {
  const look = { Icon: icons.get(type) ?? Box };
  return <look.Icon />;
}
