import { Check, TriangleAlert } from "lucide-react";
import type { Schemas } from "../api/client.ts";
import { Badge } from "../ui/index.ts";

type Pipeline = Schemas["PipelineSummary"];

/** What stands in a pipeline's way. Parameters do not, as the form asks for them. */
const obstaclesOf = ({ needs }: Pipeline) => needs.filter(({ kind }) => kind !== "parameter");

export function Readiness({ pipeline }: { pipeline: Pipeline }) {
  const needs = obstaclesOf(pipeline);
  if (needs.length === 0 && (pipeline.ready || pipeline.needs.length > 0))
    return (
      <Badge tone="success">
        <Check /> Ready
      </Badge>
    );
  const [first, ...more] = needs.map(({ kind, name }) => `${kind} ${name}`);
  return (
    <span className="row" title={[first, ...more].join("\n")}>
      <Badge tone="warning">
        <TriangleAlert /> Not ready
      </Badge>
      {first && <span className="muted truncate">needs {first}</span>}
      {more.length > 0 && <Badge>+{more.length}</Badge>}
    </span>
  );
}

/** All that a pipeline needs, by kind. */
export function Needs({ pipeline }: { pipeline: Pipeline }) {
  const needs = obstaclesOf(pipeline);
  if (needs.length === 0) return null;
  return (
    <>
      <table className="table small" aria-label="Needs">
        <tbody>
          {[...Map.groupBy(needs, ({ kind }) => kind)].map(([kind, ofKind]) => (
            <tr key={kind}>
              <th scope="row" style={{ width: 210 }}>
                Needs {kind}
              </th>
              <td className="mono">{ofKind.map(({ name }) => name).join(", ")}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className="muted">
        Pipelark reaches only what <code>pipelark.yaml</code> maps or stubs. Run lists the lines to add, and starts
        nothing until they are there.
      </p>
    </>
  );
}
