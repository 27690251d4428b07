import { useQuery } from "@tanstack/react-query";
import { Pencil, Play, ScrollText } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { flatten } from "../graph/activities.ts";
import { Graph } from "../graph/Graph.tsx";
import { to, useNameInAddress } from "../shell/addresses.ts";
import { Button, EmptyState, LinkButton, Loaded, Page, Split, useAddress } from "../ui/index.ts";
import { ActivityPanel } from "./ActivityPanel.tsx";
import { PipelinePanel } from "./PipelinePanel.tsx";
import { pipelineQuery } from "./queries.ts";
import { RunDialog } from "./RunDialog.tsx";

export function Component() {
  const name = useNameInAddress();
  const [{ activity }] = useAddress();
  const { canRun, canEdit } = useSession();
  const query = useQuery(pipelineQuery(name));
  const [asking, setAsking] = useState(false);
  const kind = query.data?.kind;

  return (
    <Page
      title={name}
      crumbs={[{ label: "Pipelines", to: to.pipelines }]}
      actions={
        <>
          {kind && (
            <LinkButton to={to.output(name)} icon={ScrollText}>
              {kind === "output" ? "SQL scripts" : "Outputs"}
            </LinkButton>
          )}
          {kind === "pipeline" && canEdit && (
            <LinkButton to={to.editor(name, activity)} icon={Pencil}>
              Edit
            </LinkButton>
          )}
          {kind && canRun && (
            <Button variant="primary" icon={Play} onClick={() => setAsking(true)}>
              Run
            </Button>
          )}
        </>
      }
    >
      <Loaded query={query}>{(pipeline) => <PipelineView key={name} pipeline={pipeline} />}</Loaded>
      {asking && <RunDialog name={name} onClose={() => setAsking(false)} />}
    </Page>
  );
}

function PipelineView({ pipeline }: { pipeline: Schemas["Pipeline"] }) {
  const [{ activity: selected }, change] = useAddress();
  const activity = flatten(pipeline.activities).find(({ name }) => name === selected);
  const findingsOf = (name: string) =>
    pipeline.diagnostics.filter((found) => found.in?.split(" > ").slice(1).includes(name));
  const select = (name?: string) => change({ activity: name });

  function markOf(name: string) {
    const severities = findingsOf(name).map((found) => found.severity);
    return { problem: severities.includes("error") ? ("error" as const) : severities[0] };
  }

  return (
    <Split
      initial={58}
      top={
        pipeline.activities.length > 0 ? (
          <Graph activities={pipeline.activities} selected={selected} onSelect={select} markOf={markOf} />
        ) : (
          <EmptyState title="This pipeline has no activities" />
        )
      }
      bottom={
        activity ? (
          <ActivityPanel activity={activity} findings={findingsOf(activity.name)} onClose={() => select()} />
        ) : (
          <PipelinePanel pipeline={pipeline} />
        )
      }
    />
  );
}
