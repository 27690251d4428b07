import { Check, TriangleAlert } from "lucide-react";
import type { Schemas } from "../api/client.ts";
import { Badge } from "../ui/index.ts";

type Pipeline = Schemas["PipelineSummary"];

/** What stands in a pipeline's way. Parameters do not, as the form asks for them. */
export const obstaclesOf = ({ needs }: Pipeline) =>
  needs.filter(({ kind }) => kind !== "parameter").map(({ kind, name }) => `${kind} ${name}`);

export function Readiness({ pipeline }: { pipeline: Pipeline }) {
  const obstacles = obstaclesOf(pipeline);
  if (pipeline.ready || (obstacles.length === 0 && pipeline.needs.length > 0)) {
    return (
      <span className="row">
        <Badge tone="success">
          <Check /> Ready
        </Badge>
        {!pipeline.ready && <span className="muted truncate">asks for parameters</span>}
      </span>
    );
  }
  return (
    <span className="row" title={obstacles.join("\n")}>
      <Badge tone="warning">
        <TriangleAlert /> Not ready
      </Badge>
      {obstacles.length > 0 && <span className="muted truncate">needs {obstacles.join(", ")}</span>}
    </span>
  );
}
