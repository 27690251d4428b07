import { BaseEdge, type Edge, type EdgeProps } from "@xyflow/react";
import type { Arrow } from "./layout.ts";
import { conditionLooks } from "./looks.tsx";

export type ConditionEdgeType = Edge<{ arrow: Arrow }>;

const headLength = 7;

export function ConditionEdge({ data, sourceX, sourceY, targetX, targetY }: EdgeProps<ConditionEdgeType>) {
  if (!data) return null;
  const { condition, via } = data.arrow;
  const { label, tone } = conditionLooks[condition];
  const end = { x: targetX - headLength, y: targetY };

  let path = `M${sourceX},${sourceY}`;
  let from = { x: sourceX, y: sourceY };
  for (const to of [...via, end]) {
    const middle = (from.x + to.x) / 2;
    path += `C${middle},${from.y} ${middle},${to.y} ${to.x},${to.y}`;
    from = to;
  }
  const labelAt = via[0] ?? { x: (sourceX + end.x) / 2, y: (sourceY + end.y) / 2 };

  // Success is the usual case, which the tick at its start says well enough.
  return (
    <g className="arrow" data-tone={tone} data-condition={condition}>
      <title>{label}</title>
      <BaseEdge path={path} />
      <path className="arrow-head" d={`M${targetX},${targetY} l${-headLength},-4.5 v9z`} />
      {condition !== "Succeeded" && (
        <text {...labelAt} dy={-5}>
          {label.replace("On ", "")}
        </text>
      )}
    </g>
  );
}
