import { Link, useNavigate } from "react-router";
import type { Schemas } from "../api/client.ts";
import { to } from "../shell/addresses.ts";
import { Badge, formatDuration, formatTime, StatusBadge, Table, type Column } from "../ui/index.ts";
import { elapsed, isUnfinished } from "./attempts.ts";
import { useNow } from "./useNow.ts";

type Run = Schemas["RunSummary"];

export function startedBy({ invokedBy, parentRunId }: Run) {
  if (parentRunId) return "Parent pipeline";
  return invokedBy.invokedByType === "Manual" ? "Manual" : invokedBy.name;
}

export function RunsTable({ runs }: { runs: Run[] }) {
  const navigate = useNavigate();
  const now = useNow(runs.some(({ status }) => isUnfinished(status)));
  const columns: Column<Run>[] = [
    {
      title: "Pipeline",
      width: "22%",
      cell: (run) => (
        <span className="row">
          <Link to={to.run(run.runId)} className="truncate" title={run.pipelineName}>
            {run.pipelineName}
          </Link>
          {run.rerunOf && <Badge>Rerun</Badge>}
        </span>
      ),
    },
    { title: "Status", width: 136, cell: ({ status }) => <StatusBadge status={status} /> },
    { title: "Started", width: 184, cell: ({ runStart }) => formatTime(runStart) },
    {
      title: "Duration",
      width: 116,
      align: "right",
      cell: (run) => formatDuration(elapsed(run.runStart, run.runEnd, now)),
    },
    { title: "Triggered by", width: 150, cell: startedBy },
    {
      title: "Error",
      cell: ({ message }) => (
        <span className="muted" title={message}>
          {message}
        </span>
      ),
    },
    {
      title: "Run ID",
      width: 108,
      cell: ({ runId }) => (
        <code className="muted" title={runId}>
          {runId.slice(0, 8)}
        </code>
      ),
    },
  ];
  return (
    <Table
      label="Runs"
      columns={columns}
      rows={runs}
      minWidth={960}
      rowKey={({ runId }) => runId}
      onRowClick={({ runId }) => void navigate(to.run(runId))}
    />
  );
}
