import { BaseEdge, type Edge, type EdgeProps } from "@xyflow/react";
import type { Arrow } from "./layout.ts";
import { conditionLooks } from "./looks.tsx";

export type ConditionEdgeType = Edge<{ arrow: Arrow }>;

const headLength = 7;

// The first word is above the arrow, and the others below it.
const lineShifts = [-6, 14, 26];

export function ConditionEdge({ data, sourceX, sourceY, targetX, targetY }: EdgeProps<ConditionEdgeType>) {
  if (!data) return null;
  const { condition, via } = data.arrow;
  const { room, line } = data.arrow.label;
  const { label, tone } = conditionLooks[condition];
  const end = targetX - headLength;

  let from = { x: Math.max(sourceX, via[0]?.x ?? sourceX), y: sourceY };
  let path = `M${sourceX},${sourceY}H${from.x}`;
  for (const to of [...via.slice(1), { x: end - room, y: targetY }]) {
    const middle = (from.x + to.x) / 2;
    path += `C${middle},${from.y} ${middle},${to.y} ${to.x},${to.y}`;
    from = to;
  }

  // Success is the usual case, which the tick at its start says well enough.
  return (
    <g className="arrow" data-tone={tone} data-condition={condition}>
      <title>{label}</title>
      <BaseEdge path={`${path}H${end}`} />
      <path className="arrow-head" d={`M${targetX},${targetY} l${-headLength},-4.5 v9z`} />
      {condition !== "Succeeded" && (
        <text x={end - 2} y={targetY + (lineShifts[line] ?? 0)}>
          {label.replace("On ", "")}
        </text>
      )}
    </g>
  );
}
