import type { Schemas } from "../api/client.ts";
import { isObject } from "../api/json.ts";
import { get, textAt } from "../api/tree.ts";
import { resultSetsOf } from "../results/sets.ts";
import { Results } from "../results/Results.tsx";
import { statementsOf } from "../sql/extract.ts";
import { Statements } from "../sql/Statements.tsx";
import {
  count,
  Facts,
  formatDuration,
  JsonView,
  Notice,
  StatusBadge,
  Table,
  Tabs,
  TextView,
  useTab,
  Values,
} from "../ui/index.ts";
import type { AttemptProps } from "./AttemptPanel.tsx";
import { elapsed, mainFailure, type Attempt } from "./attempts.ts";
import { AttemptStatus } from "./AttemptStatus.tsx";

type AttemptRecord = Schemas["AttemptRecord"];

/** What an attempt sent and got back. The tabs start with what one most likely came for. */
export function AttemptTabs({ record, ...props }: AttemptProps & { record: AttemptRecord }) {
  const { run, attempt, siblings } = props;
  const { input, output, error } = record;
  const sets = resultSetsOf(output);
  const statements = statementsOf(input);
  const [logs, logsAt] = [textAt(output, "outputLogs"), textAt(output, "outputLogsLocation")];
  const rounds = run.iterations.filter(({ path }) => path.slice(0, path.lastIndexOf("[")) === attempt.path);
  const oneIteration = siblings.every(({ path }) => path === attempt.path);
  const tabs = useTab([
    error !== null && { id: "error", label: "Error" },
    sets.length > 0 && { id: "results", label: "Results" },
    rounds.length > 0 && { id: "rounds", label: "Iterations", count: rounds.length },
    statements.length > 0 && { id: "sql", label: "SQL" },
    Boolean(logs || logsAt) && { id: "logs", label: "Logs" },
    { id: "output", label: "Output" },
    { id: "input", label: "Input" },
    siblings.length > 1 && { id: "siblings", label: oneIteration ? "Attempts" : "All runs", count: siblings.length },
  ]);

  const sql = statements.length > 0 && <Statements statements={statements} />;
  const pages = {
    error: () => (
      <>
        <Failure record={record} />
        {sql}
      </>
    ),
    sql: () => (
      <>
        {sql}
        <Effects output={output} />
      </>
    ),
    logs: () =>
      logs ? <TextView text={logs} label="log" /> : <Facts facts={{ "Stored at": <code>{logsAt}</code> }} />,
    output: () =>
      output === null ? <p className="muted">It has no output.</p> : <JsonView value={output} label="output" />,
    input: () =>
      input === null ? <p className="muted">It has no input.</p> : <JsonView value={input} label="input" />,
  };

  function content(tab: typeof tabs.value) {
    if (tab === "results") return <Results sets={sets} name={attempt.activityName} />;
    if (tab === "rounds") return <Rounds rounds={rounds} {...props} />;
    if (tab === "siblings") return <Siblings {...props} />;
    return <div className="stack padded">{pages[tab]()}</div>;
  }

  return (
    <Tabs label="Details" {...tabs}>
      {content(tabs.value)}
    </Tabs>
  );
}

function Failure({ record: { error } }: { record: AttemptRecord }) {
  return (
    <>
      <Notice tone="danger">{error?.message}</Notice>
      <Facts facts={{ "Error code": error?.errorCode, "Failure type": error?.failureType, Target: error?.target }} />
    </>
  );
}

function Effects({ output }: { output: unknown }) {
  const [affected, parameters] = [get(output, "recordsAffected"), get(output, "outputParameters")];
  return (
    <>
      {isObject(parameters) && <Values title="Output parameter" values={parameters} />}
      {typeof affected === "number" && affected > 0 && <p className="muted">{count(affected, "row")} affected</p>}
    </>
  );
}

/** A loop's iterations. Each leads to its failure, or else to its first activity. */
function Rounds({ rounds, run, onChoose }: AttemptProps & { rounds: Schemas["Iteration"][] }) {
  function open({ path }: Schemas["Iteration"]) {
    const held = run.attempts.filter((one) => one.path.startsWith(`${path}/`));
    const attempt = mainFailure(held) ?? held[0];
    if (attempt) onChoose(attempt, "");
  }
  return (
    <Table
      label="Iterations"
      rows={rounds}
      rowHeight={34}
      minWidth={0}
      onRowClick={open}
      columns={[
        {
          title: "Iteration",
          cell: (one) => (
            <button type="button" className="plain" onClick={() => open(one)}>
              {one.path}
            </button>
          ),
        },
        { title: "Status", width: 150, cell: ({ status }) => <StatusBadge status={status} /> },
      ]}
    />
  );
}

function Siblings({ attempt, siblings, onChoose }: AttemptProps) {
  const open = (one: Attempt) => onChoose(one, "");
  return (
    <Table
      label="Attempts"
      rows={siblings}
      rowHeight={34}
      minWidth={0}
      onRowClick={open}
      isSelected={(one) => one === attempt}
      columns={[
        {
          title: "Activity",
          cell: (one) => (
            <button type="button" className="plain" onClick={() => open(one)}>
              {one.path}
            </button>
          ),
        },
        { title: "Attempt", width: 80, cell: ({ retryAttempt }) => retryAttempt + 1 },
        { title: "Status", width: 130, cell: (one) => <AttemptStatus attempt={one} /> },
        {
          title: "Duration",
          width: 116,
          align: "right",
          cell: (one) => one.activityRunEnd && formatDuration(elapsed(one.activityRunStart, one.activityRunEnd, 0)),
        },
      ]}
    />
  );
}
