import { useQuery } from "@tanstack/react-query";
import { PackageOpen, Play, Plus, SearchX, Workflow } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import type { Schemas } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { to } from "../shell/addresses.ts";
import {
  Badge,
  Button,
  count,
  EmptyState,
  formatRelative,
  formatTime,
  IconButton,
  LinkButton,
  Loaded,
  matches,
  Page,
  SearchBox,
  Select,
  StatusBadge,
  Table,
  Toolbar,
  useAddress,
  type Column,
} from "../ui/index.ts";
import { pipelinesQuery } from "./queries.ts";
import { Readiness } from "./Readiness.tsx";
import { RunDialog } from "./RunDialog.tsx";
import "./pipelines.css";

type Pipeline = Schemas["PipelineSummary"];

export function Component() {
  const { canEdit } = useSession();
  const query = useQuery(pipelinesQuery);
  const create = canEdit && (
    <LinkButton to={to.newPipeline} variant="primary" icon={Plus}>
      New pipeline
    </LinkButton>
  );

  return (
    <Page title="Pipelines" actions={query.data?.length ? create : null}>
      <Loaded query={query}>
        {(pipelines) =>
          pipelines.length > 0 ? (
            <PipelineList all={pipelines} />
          ) : (
            <EmptyState icon={Workflow} title="This folder has no pipelines yet" action={create}>
              {canEdit ? "Create one here, or copy" : "Copy"} a factory's JSON files into the folder. They appear as
              soon as they are saved.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

function PipelineList({ all }: { all: Pipeline[] }) {
  const { canRun } = useSession();
  const navigate = useNavigate();
  const [{ q = "", folder = "" }, change] = useAddress();
  const [toRun, setToRun] = useState<string>();
  const folders = [...new Set(all.map((one) => one.folder).filter(Boolean))].sort();
  const shown = all.filter(
    (one) =>
      matches(q, one.name, one.folder, one.description) && (!folder || `${one.folder}/`.startsWith(`${folder}/`)),
  );

  const columns: (Column<Pipeline> | false)[] = [
    { title: "Name", cell: (one) => <Name pipeline={one} /> },
    folders.length > 0 && {
      title: "Folder",
      width: "17%",
      cell: (one) => (
        <span className="muted" title={one.folder}>
          {one.folder}
        </span>
      ),
    },
    { title: "Readiness", width: "30%", cell: (one) => <Readiness pipeline={one} /> },
    { title: "Last run", width: 230, cell: ({ lastRun }) => <LastRun run={lastRun} /> },
    canRun && {
      title: "Run",
      hideTitle: true,
      width: 62,
      cell: ({ name }) => <IconButton icon={Play} label={`Run ${name}`} onClick={() => setToRun(name)} />,
    },
  ];

  return (
    <>
      <Toolbar>
        <SearchBox
          label="Search pipelines"
          value={q}
          onChange={(event) => change({ q: event.target.value })}
          onKeyDown={(event) => event.key === "Enter" && shown[0] && void navigate(to.pipeline(shown[0].name))}
        />
        {folders.length > 0 && (
          <Select aria-label="Folder" value={folder} onChange={(event) => change({ folder: event.target.value })}>
            <option value="">All folders</option>
            {folders.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        )}
        <span className="muted" role="status">
          {shown.length < all.length && `${shown.length} of `}
          {count(all.length, "pipeline")}
        </span>
      </Toolbar>
      {shown.length > 0 ? (
        <Table
          label="Pipelines"
          columns={columns.filter((column) => column !== false)}
          rows={shown}
          rowHeight={54}
          minWidth={800}
          rowKey={({ name }) => name}
          onRowClick={({ name }) => void navigate(to.pipeline(name))}
        />
      ) : (
        <EmptyState
          icon={SearchX}
          tone="neutral"
          title="No pipeline matches"
          action={<Button onClick={() => change({ q: "", folder: "" })}>Clear the search</Button>}
        >
          The search looks in names, folders and descriptions.
        </EmptyState>
      )}
      {toRun !== undefined && <RunDialog name={toRun} onClose={() => setToRun(undefined)} />}
    </>
  );
}

function Name({ pipeline: { name, kind, description } }: { pipeline: Pipeline }) {
  return (
    <div className="pipeline-name">
      <span className="tile">{kind === "output" ? <PackageOpen /> : <Workflow />}</span>
      <div className="grow">
        <div className="row">
          <Link to={to.pipeline(name)} className="truncate">
            {name}
          </Link>
          {kind === "output" && <Badge>Output</Badge>}
        </div>
        <div className="muted truncate" title={description}>
          {description}
        </div>
      </div>
    </div>
  );
}

function LastRun({ run }: { run?: Schemas["RunSummary"] }) {
  if (!run) return <span className="muted">Never run</span>;
  return (
    <Link to={to.run(run.runId)} className="row" title={formatTime(run.runStart)}>
      <StatusBadge status={run.status} />
      <span className="muted truncate">{formatRelative(run.runStart)}</span>
    </Link>
  );
}
