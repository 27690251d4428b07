import { ScrollText } from "lucide-react";
import { useEffect, useState } from "react";
import { get, type Path } from "../api/tree.ts";
import { readActivities } from "../graph/activities.ts";
import { Graph } from "../graph/Graph.tsx";
import { EmptyState, Split, useAddress } from "../ui/index.ts";
import { allActivities, findActivity, link } from "./activities.ts";
import { ActivityPanel } from "./ActivityPanel.tsx";
import { useEditing, type ActivityTab } from "./context.ts";
import { isError } from "./Findings.tsx";
import { byActivity, PipelinePanel, type PipelineTab } from "./PipelinePanel.tsx";

/** What the panel shows. An activity is known by its path, which outlasts a renaming. */
export function useSelection(properties: unknown) {
  const [{ activity }] = useAddress();
  const [path, setPath] = useState(() => findActivity(properties, activity)?.path);
  const [activityTab, setActivityTab] = useState<ActivityTab>("settings");
  const [pipelineTab, setPipelineTab] = useState<PipelineTab>("parameters");
  return {
    path,
    activityTab,
    setActivityTab,
    pipelineTab,
    setPipelineTab,
    select: (chosen: Path | undefined, tab?: ActivityTab) => {
      setPath(chosen);
      if (tab) setActivityTab(tab);
    },
    showPipeline: (tab: PipelineTab) => {
      setPath(undefined);
      setPipelineTab(tab);
    },
  };
}

/** Goes around the router, where it would call off a navigation that waits for a rename or a discard. */
function useActivityInAddress(activity: string | undefined) {
  useEffect(() => {
    const query = activity ? `?${new URLSearchParams({ activity }).toString()}` : "";
    history.replaceState(history.state, "", location.pathname + query);
  }, [activity]);
}

/** The canvas, and below it the settings of what is chosen. */
export function Workbench({ selection }: { selection: ReturnType<typeof useSelection> }) {
  const { store, properties, findings, select } = useEditing();
  const activities = allActivities(properties);
  const place = selection.path?.join("/");
  const chosen = activities.find((one) => one.path.join("/") === place);
  useActivityInAddress(chosen?.name);
  const problems = new Map(
    byActivity(activities, findings)
      .entries()
      .map(([activity, list]) => [activity?.name, list]),
  );
  const choose = (name: string | undefined, tab?: ActivityTab) => select(findActivity(properties, name)?.path, tab);

  const canvas =
    activities.length === 0 ? (
      <EmptyState icon={ScrollText} title="No activities yet">
        Add a Script activity to run SQL on a database.
      </EmptyState>
    ) : (
      <Graph
        activities={readActivities(get(properties, "activities"))}
        selected={chosen?.name}
        onSelect={choose}
        markOf={(name) => {
          const list = problems.get(name);
          return list && { problem: list.some(isError) ? "error" : "warning" };
        }}
        onConnect={(dependency) => store.edit((all) => link(all, dependency))}
        onEdgeClick={({ to }) => choose(to, "dependencies")}
      />
    );
  const panel = chosen ? (
    <ActivityPanel key={place} activity={chosen} tab={selection.activityTab} onTab={selection.setActivityTab} />
  ) : (
    <PipelinePanel tab={selection.pipelineTab} onTab={selection.setPipelineTab} />
  );
  return <Split initial={32} top={canvas} bottom={panel} />;
}
