import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Activity, SearchX, X } from "lucide-react";
import { pipelinesQuery } from "../pipelines/queries.ts";
import { to } from "../shell/addresses.ts";
import {
  Button,
  Choice,
  count,
  EmptyState,
  LinkButton,
  Loaded,
  Page,
  Select,
  statusText,
  Toolbar,
  useAddress,
} from "../ui/index.ts";
import { runsQuery } from "./queries.ts";
import { RunsTable } from "./RunsTable.tsx";

const statuses = ["InProgress", "Queued", "Succeeded", "Failed", "Cancelled", "Interrupted"] as const;
const periods = new Map([
  [1, "Last hour"],
  [24, "Last 24 hours"],
  [168, "Last 7 days"],
  [720, "Last 30 days"],
]);
const noFilters = { pipeline: "", status: "", hours: "", trigger: "", children: "" };

export function Component() {
  const [address, change] = useAddress();
  const { pipeline, trigger, children } = address;
  const status = statuses.find((one) => one === address.status);
  const hours = periods.keys().find((one) => String(one) === address.hours);
  const query = useInfiniteQuery({
    ...runsQuery({ pipeline, status, hours, trigger, parent: children ? "none" : undefined }),
    placeholderData: keepPreviousData,
  });
  const known = useQuery({ ...pipelinesQuery, refetchInterval: false }).data?.map(({ name }) => name) ?? [];
  const filtered = Object.keys(noFilters).some((key) => address[key]);

  return (
    <Page title="Pipeline runs">
      <Toolbar>
        <Select
          aria-label="Pipeline"
          value={pipeline ?? ""}
          onChange={(event) => change({ pipeline: event.target.value })}
        >
          <option value="">All pipelines</option>
          {[...new Set(known.concat(pipeline ?? []))].map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </Select>
        <Select aria-label="Status" value={status ?? ""} onChange={(event) => change({ status: event.target.value })}>
          <option value="">Any status</option>
          {statuses.map((one) => (
            <option key={one} value={one}>
              {statusText(one)}
            </option>
          ))}
        </Select>
        <Select aria-label="Started" value={hours ?? ""} onChange={(event) => change({ hours: event.target.value })}>
          <option value="">Any time</option>
          {[...periods].map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
        {trigger && (
          <Button icon={X} title="Remove this filter" onClick={() => change({ trigger: "" })}>
            Trigger: {trigger}
          </Button>
        )}
        <Choice
          label="Child runs"
          checked={!children}
          onChange={(event) => change({ children: event.target.checked ? "" : "hide" })}
        />
        <span className="grow" />
        {query.data && (
          <span className="muted">
            {query.hasNextPage && "The latest "}
            {count(query.data.length, "run")}
          </span>
        )}
        {query.hasNextPage && (
          <Button busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
            Load older
          </Button>
        )}
      </Toolbar>
      <Loaded query={query}>
        {(runs) => {
          if (runs.length > 0) return <RunsTable runs={runs} />;
          return filtered ? (
            <EmptyState
              icon={SearchX}
              tone="neutral"
              title="No run matches"
              action={<Button onClick={() => change(noFilters)}>Clear the filters</Button>}
            />
          ) : (
            <EmptyState
              icon={Activity}
              title="Nothing has run yet"
              action={<LinkButton to={to.pipelines}>See the pipelines</LinkButton>}
            >
              Runs appear here as they start, whether from the console, a trigger, the API or the command line.
            </EmptyState>
          );
        }}
      </Loaded>
    </Page>
  );
}
