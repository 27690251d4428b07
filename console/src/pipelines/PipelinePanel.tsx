import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import type { Schemas } from "../api/client.ts";
import { asText } from "../api/json.ts";
import { flatten } from "../graph/activities.ts";
import { runsQuery } from "../runs/queries.ts";
import { RunsTable } from "../runs/RunsTable.tsx";
import { to } from "../shell/addresses.ts";
import { Diagnostics, EmptyState, Facts, Loaded, Table, Tabs, useTab, type Column } from "../ui/index.ts";
import { Needs, Readiness } from "./Readiness.tsx";

const parameterColumns: Column<Schemas["Parameter"]>[] = [
  { title: "Name", width: "30%", cell: ({ name }) => name },
  { title: "Type", width: 140, cell: ({ type }) => type },
  {
    title: "Default",
    cell: (one) =>
      one.default === undefined ? (
        <span className="muted">{one.hasDefault ? "Secret" : "None"}</span>
      ) : (
        <code>{asText(one.default)}</code>
      ),
  },
];

/** The tabs below the canvas while no activity is selected. */
export function PipelinePanel({ pipeline }: { pipeline: Schemas["Pipeline"] }) {
  const { name, description, folder, file, parameters, diagnostics } = pipeline;
  const tabs = useTab([
    { id: "general", label: "General" },
    { id: "parameters", label: "Parameters", count: parameters.length },
    { id: "findings", label: "Findings", count: diagnostics.length },
    { id: "runs", label: "Runs" },
  ]);

  return (
    <Tabs
      label="Pipeline"
      {...tabs}
      extra={tabs.value === "runs" && <Link to={to.runs({ pipeline: name })}>Open in Monitor</Link>}
    >
      {tabs.value === "general" && (
        <div className="stack padded">
          {description && <p>{description}</p>}
          <Facts
            facts={{
              File: <code>{file}</code>,
              Folder: folder,
              Readiness: <Readiness pipeline={pipeline} />,
              Activities: flatten(pipeline.activities).length,
            }}
          />
          <Needs pipeline={pipeline} />
        </div>
      )}
      {tabs.value === "parameters" &&
        (parameters.length > 0 ? (
          <Table label="Parameters" columns={parameterColumns} rows={parameters} />
        ) : (
          <EmptyState title="No parameters" />
        ))}
      {tabs.value === "findings" &&
        (diagnostics.length > 0 ? (
          <div className="padded">
            <Diagnostics list={diagnostics} />
          </div>
        ) : (
          <EmptyState title="The check found nothing wrong" />
        ))}
      {tabs.value === "runs" && <LatestRuns name={name} />}
    </Tabs>
  );
}

function LatestRuns({ name }: { name: string }) {
  const query = useInfiniteQuery(runsQuery({ pipeline: name }));
  return (
    <Loaded query={query}>
      {(runs) => (runs.length > 0 ? <RunsTable runs={runs} /> : <EmptyState title="It has not run yet" />)}
    </Loaded>
  );
}
