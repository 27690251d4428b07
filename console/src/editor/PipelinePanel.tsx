import { CircleCheck } from "lucide-react";
import { startsWith } from "../api/tree.ts";
import { Button, EmptyState, Tabs } from "../ui/index.ts";
import { allActivities, type Placed } from "./activities.ts";
import { tabOf } from "./ActivityPanel.tsx";
import { useEditing, type Finding } from "./context.ts";
import { TextField } from "./controls.tsx";
import { Findings } from "./Findings.tsx";
import { PipelineParameters } from "./PipelineParameters.tsx";
import { plain } from "./spelling.ts";

export type PipelineTab = "parameters" | "general" | "problems";

/** The findings by the innermost activity that each is in. */
export const byActivity = (activities: Placed[], findings: Finding[]) =>
  Map.groupBy(findings, (finding) => activities.findLast((one) => startsWith(finding.path, one.path)));

export function PipelinePanel({ tab, onTab }: { tab: PipelineTab; onTab: (tab: PipelineTab) => void }) {
  const { findings } = useEditing();
  const tabs = [
    { id: "parameters", label: "Parameters" },
    { id: "general", label: "General" },
    { id: "problems", label: "Problems", count: findings.length },
  ] as const;
  return (
    <Tabs label="Pipeline" tabs={tabs} value={tab} onChange={onTab}>
      {tab === "parameters" && <PipelineParameters />}
      {tab === "general" && (
        <div className="padded stack settings">
          <TextField label="Description" path={["description"]} spelling={plain} />
        </div>
      )}
      {tab === "problems" && <Problems />}
    </Tabs>
  );
}

function Problems() {
  const { properties, findings, select } = useEditing();
  if (findings.length === 0) return <EmptyState icon={CircleCheck} tone="success" title="No problems were found" />;
  return (
    <div className="padded stack settings">
      {[...byActivity(allActivities(properties), findings)].map(([activity, list], i) => (
        <section key={i} className="card stack script-block">
          <div className="row">
            <h3 className="grow truncate">{activity?.name ?? "The pipeline"}</h3>
            {activity && (
              <Button
                aria-label={`Show ${activity.name}`}
                onClick={() => select(activity.path, tabOf(activity.path, list[0]?.path ?? [], list[0]?.code))}
              >
                Show
              </Button>
            )}
          </div>
          <Findings list={list} />
        </section>
      ))}
    </div>
  );
}
