import { ChevronDown, ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { ActivityIcon } from "../graph/looks.tsx";
import {
  EmptyState,
  formatDuration,
  formatTime,
  IconButton,
  matches,
  Table,
  toneOf,
  type Column,
} from "../ui/index.ts";
import { elapsed, isUnfinished, outline, type Attempt, type Line, type Run } from "./attempts.ts";
import { AttemptStatus } from "./AttemptStatus.tsx";
import { useNow } from "./useNow.ts";

interface TimelineProps {
  run: Run;
  search: string;
  status: string;
  chosen?: Attempt;
  onChoose: (attempt: Attempt) => void;
}

/** Every attempt of a run, with a bar for when it ran. */
export function Timeline({ run, search, status, chosen, onChoose }: TimelineProps) {
  const now = useNow(isUnfinished(run.status));
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const filtered = Boolean(search || status);
  const lines = useMemo(() => {
    if (!filtered) return outline(run.attempts, closed);
    return run.attempts
      .filter((one) => (!status || one.status === status) && matches(search, one.path, one.activityType))
      .map((attempt): Line => ({ attempt, depth: 0, hasInside: false }));
  }, [run, closed, filtered, search, status]);

  if (run.status === "Queued" && run.attempts.length === 0)
    return <EmptyState title="It waits in the queue">It starts when earlier runs have made room.</EmptyState>;
  if (lines.length === 0)
    return <EmptyState title={filtered ? "No activity run matches" : "No activity has started"} />;

  // The browser's clock may differ from the server's, so what is known to have happened stretches the scale.
  const start = Date.parse(run.runStart);
  const lastStart = Date.parse(run.attempts.at(-1)?.activityRunStart ?? run.runStart);
  const span = Math.max(1, elapsed(run.runStart, run.runEnd, Math.max(now, lastStart)));
  const durationOf = (one: Attempt) => elapsed(one.activityRunStart, one.activityRunEnd, start + span);

  function name({ attempt, depth, round, hasInside }: Line) {
    const { path, activityName, activityType, retryAttempt } = attempt;
    const open = !closed.has(path);
    const toggle = () => setClosed(closed.symmetricDifference(new Set([path])));
    return (
      <span className="row timeline-name" style={{ paddingLeft: depth * 18 }} title={`${path} (${activityType})`}>
        <ActivityIcon type={activityType} />
        <button type="button" className="plain truncate" onClick={() => onChoose(attempt)}>
          {filtered ? path : activityName}
        </button>
        {round !== undefined && <span className="muted">[{round}]</span>}
        {retryAttempt > 0 && <span className="muted">retry {retryAttempt}</span>}
        {hasInside && (
          <IconButton
            icon={open ? ChevronDown : ChevronRight}
            label={`${open ? "Collapse" : "Expand"} ${path}`}
            aria-expanded={open}
            onClick={toggle}
          />
        )}
      </span>
    );
  }

  function bar({ attempt }: Line) {
    const left = `${(100 * (Date.parse(attempt.activityRunStart) - start)) / span}%`;
    const width = `${(100 * durationOf(attempt)) / span}%`;
    return (
      <div
        className="timeline-track"
        role="img"
        aria-label={`Started ${formatTime(attempt.activityRunStart)}`}
        title={formatTime(attempt.activityRunStart)}
      >
        <div data-tone={toneOf(attempt.status)} style={{ left, width }} />
      </div>
    );
  }

  const axis = (
    <div className="timeline-axis">
      <span>Timeline</span>
      <span>{formatDuration(span / 2)}</span>
      <span>{formatDuration(span)}</span>
    </div>
  );
  const columns: Column<Line>[] = [
    { title: "Activity", width: "30%", cell: name },
    { title: "Status", width: 130, cell: ({ attempt }) => <AttemptStatus attempt={attempt} /> },
    {
      title: "Duration",
      width: 112,
      align: "right",
      cell: ({ attempt }) => attempt.status !== "Skipped" && formatDuration(durationOf(attempt)),
    },
    { title: "Timeline", header: axis, cell: bar },
  ];
  return (
    <Table
      label="Activity runs"
      columns={columns}
      rows={lines}
      rowHeight={34}
      minWidth={560}
      rowKey={({ attempt }) => attempt.activityRunId}
      isSelected={({ attempt }) => attempt === chosen}
      onRowClick={({ attempt }) => onChoose(attempt)}
    />
  );
}
