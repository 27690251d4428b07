import type { UseQueryResult } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Schemas } from "../api/client.ts";
import type { Mark } from "../graph/ActivityNode.tsx";
import { Graph } from "../graph/Graph.tsx";
import { count, EmptyState, formatDuration, Loaded, Split, useAddress } from "../ui/index.ts";
import { AttemptPanel } from "./AttemptPanel.tsx";
import {
  elapsed,
  hasFailed,
  isUnfinished,
  lastTries,
  mostTelling,
  outcomeOf,
  type Attempt,
  type Run,
} from "./attempts.ts";
import { RunFacts } from "./RunFacts.tsx";
import { RunPanel } from "./RunPanel.tsx";

const byNumber = new Intl.Collator("en", { numeric: true });

/** The graph above the timeline, and beside them the selected attempt. */
export function RunView({ run, definition }: { run: Run; definition: UseQueryResult<Schemas["Activity"][]> }) {
  const [address, change] = useAddress();
  const byActivity = useMemo(() => Map.groupBy(run.attempts, (one) => one.activityName), [run]);
  const marks = useMemo(
    () => new Map(byActivity.entries().map(([name, attempts]) => [name, markOf(attempts)])),
    [byActivity],
  );
  const selected = address.activity ?? "";
  const siblings = useMemo(
    () => byActivity.get(selected)?.toSorted((a, b) => byNumber.compare(a.path, b.path)) ?? [],
    [byActivity, selected],
  );
  const chosen = siblings.find(({ activityRunId }) => activityRunId === address.attempt) ?? mostTelling(siblings);
  const choose = (attempt: Attempt, tab = address.tab) =>
    change({ activity: attempt.activityName, attempt: attempt.activityRunId, tab });
  const select = (name?: string) => change({ activity: name, attempt: "", tab: "" });

  const graph = (
    <Loaded query={definition}>
      {(activities) =>
        activities.length > 0 ? (
          <Graph
            activities={activities}
            selected={address.activity}
            onSelect={select}
            markOf={(name) => marks.get(name) ?? { unreached: true }}
          />
        ) : (
          <EmptyState title="This pipeline has no activities" />
        )
      }
    </Loaded>
  );

  return (
    <>
      <RunFacts run={run} onChoose={choose} />
      <div className="run-view">
        <Split initial={48} top={graph} bottom={<RunPanel run={run} chosen={chosen} onChoose={choose} />} />
        {address.activity !== undefined && (
          <AttemptPanel
            run={run}
            name={address.activity}
            attempt={chosen}
            siblings={siblings}
            onChoose={choose}
            onClose={() => select()}
          />
        )}
      </div>
    </>
  );
}

function markOf(attempts: Attempt[]): Mark {
  const telling = mostTelling(attempts);
  return telling ? { status: outcomeOf(telling), note: noteOf(lastTries(attempts), telling) } : {};
}

function noteOf(iterations: Attempt[], { status, reused, retryAttempt, activityRunStart, activityRunEnd }: Attempt) {
  if (iterations.length > 1) {
    const failed = iterations.filter((one) => hasFailed(outcomeOf(one))).length;
    return failed > 0 ? `${failed} of ${iterations.length} failed` : count(iterations.length, "run");
  }
  if (reused) return "reused";
  if (retryAttempt > 0) return count(retryAttempt + 1, "attempt");
  if (isUnfinished(status)) return "running";
  return status === "Skipped" ? "skipped" : formatDuration(elapsed(activityRunStart, activityRunEnd, 0));
}
