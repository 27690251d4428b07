import { useInfiniteQuery } from "@tanstack/react-query";
import { isObject } from "../api/json.ts";
import {
  Button,
  EmptyState,
  Loaded,
  Notice,
  SearchBox,
  Select,
  statusText,
  Tabs,
  useAddress,
  useTab,
  Values,
} from "../ui/index.ts";
import type { Attempt, Run } from "./attempts.ts";
import { runsQuery } from "./queries.ts";
import { RunsTable } from "./RunsTable.tsx";
import { Timeline } from "./Timeline.tsx";

interface RunPanelProps {
  run: Run;
  chosen?: Attempt;
  onChoose: (attempt: Attempt) => void;
}

/** The tabs below a run's graph. */
export function RunPanel({ run, chosen, onChoose }: RunPanelProps) {
  const [{ q = "", status = "" }, change] = useAddress();
  const children = run.attempts.filter(({ childRunId, reused }) => childRunId && !reused).length;
  const returned = isObject(run.returnValue) ? run.returnValue : {};
  const tabs = useTab(
    [
      { id: "timeline", label: "Activity runs", count: run.attempts.length },
      [run.parameters, run.variables, returned].some((values) => Object.keys(values).length > 0) && {
        id: "values",
        label: "Values",
      },
      children > 0 && { id: "children", label: "Child runs", count: children },
      run.reruns.length > 0 && { id: "reruns", label: "Reruns", count: run.reruns.length },
      run.warnings.length > 0 && { id: "warnings", label: "Warnings", count: run.warnings.length },
    ],
    "view",
  );

  const filters = tabs.value === "timeline" && (
    <span className="row run-filters">
      <SearchBox label="Find an activity" value={q} onChange={(event) => change({ q: event.target.value })} />
      <Select
        aria-label="Status of activity runs"
        value={status}
        onChange={(event) => change({ status: event.target.value })}
      >
        <option value="">Any status</option>
        {[...new Set([status, ...run.attempts.map((one) => one.status)])]
          .filter(Boolean)
          .sort()
          .map((one) => (
            <option key={one} value={one}>
              {statusText(one)}
            </option>
          ))}
      </Select>
    </span>
  );

  return (
    <Tabs label="Run" {...tabs} extra={filters}>
      {tabs.value === "timeline" && (
        <Timeline run={run} search={q} status={status} chosen={chosen} onChoose={onChoose} />
      )}
      {tabs.value === "values" && (
        <div className="stack padded">
          <Values title="Parameter" values={run.parameters} />
          <Values title="Variable" values={run.variables} />
          <Values title="Returned" values={returned} />
        </div>
      )}
      {tabs.value === "children" && <ChildRuns parent={run.runId} />}
      {tabs.value === "reruns" && <RunsTable runs={run.reruns} />}
      {tabs.value === "warnings" && (
        <div className="stack tight padded">
          {run.warnings.map((warning, i) => (
            <Notice key={i} tone="warning">
              {warning}
            </Notice>
          ))}
        </div>
      )}
    </Tabs>
  );
}

function ChildRuns({ parent }: { parent: string }) {
  const query = useInfiniteQuery(runsQuery({ parent }));
  return (
    <>
      <Loaded query={query}>
        {(runs) =>
          runs.length > 0 ? <RunsTable runs={runs} /> : <EmptyState title="This run started no child of its own" />
        }
      </Loaded>
      {query.hasNextPage && (
        <Button variant="ghost" busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
          Load older
        </Button>
      )}
    </>
  );
}
