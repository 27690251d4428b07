import { useQuery } from "@tanstack/react-query";
import { CalendarClock, SearchX } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { to } from "../shell/addresses.ts";
import {
  Button,
  count,
  EmptyState,
  formatRelative,
  formatTime,
  Loaded,
  matches,
  Page,
  SearchBox,
  StatusBadge,
  Table,
  Toolbar,
  useAddress,
  type Column,
} from "../ui/index.ts";
import { kindOf, spanOf, Targets, TriggerState } from "./parts.tsx";
import { triggersQuery, type Firing, type Trigger } from "./queries.ts";
import { useSwitch } from "./useSwitch.tsx";
import "./triggers.css";

export function Component() {
  return (
    <Page title="Triggers">
      <Loaded query={useQuery(triggersQuery)}>
        {(triggers) =>
          triggers.length > 0 ? (
            <TriggerList all={triggers} />
          ) : (
            <EmptyState icon={CalendarClock} title="This factory has no triggers">
              Add a schedule or tumbling window trigger to its trigger folder, or give an output a schedule. Each is
              stopped until you start it here.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

const columns: Column<Trigger>[] = [
  {
    title: "Name",
    cell: (one) => (
      <>
        <Link to={to.trigger(one.name)} className="trigger-name">
          {one.name}
        </Link>
        <div className="muted truncate">{kindOf(one)}</div>
      </>
    ),
  },
  { title: "State", width: 130, cell: (one) => <TriggerState trigger={one} /> },
  { title: "Pipelines", cell: (one) => <Targets trigger={one} /> },
  { title: "Next firing", width: 200, cell: (one) => <NextFiring trigger={one} /> },
  { title: "Last firing", width: 250, cell: (one) => <LastFiring firing={one.lastFiring} /> },
];

function TriggerList({ all }: { all: Trigger[] }) {
  const navigate = useNavigate();
  const { button, dialog } = useSwitch();
  const [{ q = "" }, change] = useAddress();
  const shown = all.filter((one) => matches(q, one.name, kindOf(one), ...one.targets.map((t) => t.pipelineName)));
  return (
    <>
      <Toolbar>
        <SearchBox label="Search triggers" value={q} onChange={(event) => change({ q: event.target.value })} />
        <span className="muted" role="status">
          {shown.length < all.length && `${shown.length} of `}
          {count(all.length, "trigger")}
        </span>
      </Toolbar>
      {shown.length > 0 ? (
        <Table
          label="Triggers"
          columns={[...columns, { title: "Start or stop", hideTitle: true, width: 116, cell: button }]}
          rows={shown}
          rowHeight={54}
          minWidth={960}
          rowKey={({ name }) => name}
          onRowClick={({ name }) => void navigate(to.trigger(name))}
        />
      ) : (
        <EmptyState
          icon={SearchX}
          tone="neutral"
          title="No trigger matches"
          action={<Button onClick={() => change({ q: "" })}>Clear the search</Button>}
        />
      )}
      {dialog}
    </>
  );
}

function NextFiring({ trigger: { nextFirings, state } }: { trigger: Trigger }) {
  const [next] = nextFirings;
  if (!next) return <span className="muted">None</span>;
  return (
    <>
      <div className={state === "Started" ? undefined : "muted"}>{formatTime(next)}</div>
      <div className="muted">{state === "Started" ? formatRelative(next) : "if it is started"}</div>
    </>
  );
}

function LastFiring({ firing }: { firing?: Firing }) {
  if (!firing) return <span className="muted">Never fired</span>;
  const summary = (
    <span className="row" title={spanOf(firing)}>
      <StatusBadge status={firing.status} />
      <span className="muted truncate">{formatRelative(firing.until ?? firing.time)}</span>
    </span>
  );
  return firing.runId ? <Link to={to.run(firing.runId)}>{summary}</Link> : summary;
}
