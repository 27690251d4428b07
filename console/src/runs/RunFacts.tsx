import { Link } from "react-router";
import { to } from "../shell/addresses.ts";
import { Button, CopyButton, Facts, formatDuration, formatTime, Notice, StatusIcon } from "../ui/index.ts";
import { elapsed, mainFailure, isUnfinished, type Attempt, type Run } from "./attempts.ts";
import { startedBy } from "./RunsTable.tsx";
import { useNow } from "./useNow.ts";

/** When and why a run started, its relatives, and what went wrong. */
export function RunFacts({ run, onChoose }: { run: Run; onChoose: (attempt: Attempt, tab: string) => void }) {
  const live = isUnfinished(run.status);
  const now = useNow(live);
  const failure = live ? undefined : mainFailure(run.attempts, run.message);
  const [rerun] = run.reruns;
  const show = failure && <Button onClick={() => onChoose(failure, "")}>Show the failure</Button>;

  return (
    <>
      <div className="run-facts">
        <Facts
          facts={{
            Started: formatTime(run.runStart),
            Duration: <span className="run-duration">{formatDuration(elapsed(run.runStart, run.runEnd, now))}</span>,
            "Triggered by": run.parentRunId ? (
              <Link to={to.run(run.parentRunId)}>{run.parentPipelineName ?? startedBy(run)}</Link>
            ) : (
              startedBy(run)
            ),
            "Rerun of": run.rerunOf && (
              <Link to={to.run(run.rerunOf)} className="mono">
                {run.rerunOf.slice(0, 8)}
              </Link>
            ),
            "Latest rerun": rerun && (
              <Link to={to.run(rerun.runId)} className="row mono">
                <StatusIcon status={rerun.status} />
                {rerun.runId.slice(0, 8)}
              </Link>
            ),
            "Run ID": (
              <span className="row">
                <code>{run.runId}</code>
                <CopyButton text={run.runId} label="Copy the run ID" />
              </span>
            ),
          }}
        />
      </div>
      {run.status === "Succeeded"
        ? failure && (
            <Notice tone="warning" action={show}>
              The run succeeded, although {failure.path} failed.
            </Notice>
          )
        : run.message && (
            <Notice tone={run.status === "Failed" ? "danger" : "warning"} action={show}>
              <span className="run-message" title={run.message}>
                {run.message}
              </span>
            </Notice>
          )}
    </>
  );
}
