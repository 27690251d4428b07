import { Background, Position, ReactFlow, ReactFlowProvider, type Connection } from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { useMemo, useState } from "react";
import { IconButton } from "../ui/index.ts";
import { conditions, flatten, inside, type Activity, type Condition, type Dependency } from "./activities.ts";
import { ActivityNode, type ActivityNodeType, type Mark } from "./ActivityNode.tsx";
import { ConditionEdge, type ConditionEdgeType } from "./ConditionEdge.tsx";
import { layout, type Arrow, type Box } from "./layout.ts";
import { conditionLooks } from "./looks.tsx";
import { useCamera } from "./useCamera.ts";
import "@xyflow/react/base.css";
import "./Graph.css";

export interface GraphProps {
  /** From the API, or from `readActivities`. */
  activities: Activity[];
  /** An activity's name. The containers around it open. */
  selected?: string;
  onSelect?: (name: string | undefined) => void;
  markOf?: (name: string) => Mark | undefined;
  /** Lets the user drag from an activity's port to another in the same container. */
  onConnect?: (dependency: Dependency) => void;
  onEdgeClick?: (dependency: Dependency) => void;
}

const nodeTypes = { default: ActivityNode };
const edgeTypes = { default: ConditionEdge };
const portSize = 14;

/** Containers start closed in a pipeline with more activities than this. */
const fewActivities = 14;

/** A pipeline's canvas. It fills its parent. */
export function Graph(props: GraphProps) {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas({ activities, selected, onSelect, markOf, onConnect, onEdgeClick }: GraphProps) {
  const { drawing, toggle } = useDrawing(activities, selected);
  const chosen = drawing.boxes.find((box) => box.activity.name === selected);
  const { frame, ...camera } = useCamera(drawing, chosen);

  const nodes = drawing.boxes.map((box): ActivityNodeType => {
    const { name } = box.activity;
    return toNode(box, onConnect ? conditions : box.used, {
      mark: markOf?.(name) ?? {},
      chosen: box === chosen,
      choose: () => onSelect?.(name),
      reveal: () => camera.reveal(box),
      toggle: () => {
        if (box.lanes && holds(box.activity, selected)) onSelect?.(name);
        camera.pin(box);
        toggle(name, !box.lanes);
      },
    });
  });
  const edges = useMemo(() => drawing.arrows.map(toEdge), [drawing]);

  function connect({ source, target, sourceHandle }: Connection) {
    const [from, to] = [source, target].map((id) => drawing.boxes.find((box) => box.id === id)?.activity.name);
    if (from && to) onConnect?.({ from, to, condition: sourceHandle as Condition });
  }

  return (
    <div ref={frame} className="graph" role="group" aria-label="Pipeline graph">
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        minZoom={0.05}
        maxZoom={1.75}
        zIndexMode="manual"
        zoomOnDoubleClick={false}
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        disableKeyboardA11y
        nodesConnectable={Boolean(onConnect)}
        connectionRadius={48}
        onConnect={connect}
        isValidConnection={({ source, target }) => source !== target && scopeOf(source) === scopeOf(target)}
        onEdgeClick={onEdgeClick && ((_, edge) => edge.data && onEdgeClick(edge.data.arrow))}
        onPaneClick={() => onSelect?.(undefined)}
        onMove={(event) => event && camera.hold()}
        attributionPosition="top-right"
      >
        <Background gap={18} size={1.2} />
      </ReactFlow>
      <div className="graph-tools">
        <IconButton icon={Plus} label="Zoom in" onClick={() => camera.zoomBy(1.25)} />
        <IconButton icon={Minus} label="Zoom out" onClick={() => camera.zoomBy(0.8)} />
        <IconButton icon={Maximize} label="Zoom to fit" onClick={() => camera.showAll()} />
      </div>
      <Legend shown={conditions.filter((condition) => drawing.arrows.some((arrow) => arrow.condition === condition))} />
    </div>
  );
}

const scopeOf = (id: string) => id.slice(0, id.lastIndexOf("/"));
const holds = (container: Activity, name?: string) => inside(container).some((inner) => inner.name === name);

/** Lays the pipeline out again only when its shape changes, not with each edit or refresh. */
function useDrawing(activities: Activity[], selected: string | undefined) {
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const all = flatten(activities);
  const open = all
    .filter((one) => one.bodies.length > 0)
    .filter((one) => holds(one, selected) || (toggled.get(one.name) ?? all.length <= fewActivities))
    .map((one) => one.name);
  const shape = JSON.stringify([activities, open], (key, value: unknown) => (key === "definition" ? undefined : value));
  const drawing = useMemo(() => {
    const [top, opened] = JSON.parse(shape) as [Activity[], string[]];
    return layout(top, (activity) => opened.includes(activity.name));
  }, [shape]);
  return { drawing, toggle: (name: string, to: boolean) => setToggled(new Map(toggled).set(name, to)) };
}

// Sizes and handles are given, so React Flow has nothing to measure before it draws.
function toNode(
  box: Box,
  shown: readonly Condition[],
  data: Omit<ActivityNodeType["data"], "box" | "ports">,
): ActivityNodeType {
  const { id, x, y, width, height, depth } = box;
  const ports = shown.map((condition, i) => ({
    condition,
    y: height / 2 + (i - (shown.length - 1) / 2) * (portSize + 1),
  }));
  const size = { width: portSize, height: portSize };
  return {
    id,
    position: { x, y },
    width,
    height,
    measured: { width, height },
    zIndex: 2 * depth + 1,
    data: { ...data, box, ports },
    handles: [
      { type: "target", position: Position.Left, x: 0, y: (height - portSize) / 2, ...size },
      ...ports.map((port) => ({
        id: port.condition,
        type: "source" as const,
        position: Position.Right,
        x: width - portSize / 2,
        y: port.y - portSize / 2,
        ...size,
      })),
    ],
  };
}

function toEdge(arrow: Arrow, i: number): ConditionEdgeType {
  const { source, target, from, to, condition, depth } = arrow;
  const ariaLabel = `${from} to ${to}, ${conditionLooks[condition].label.toLowerCase()}`;
  return { id: String(i), source, target, sourceHandle: condition, zIndex: 2 * depth, ariaLabel, data: { arrow } };
}

function Legend({ shown }: { shown: Condition[] }) {
  return (
    <div className="graph-legend">
      {shown.map((condition) => {
        const { label, tone, icon: Icon } = conditionLooks[condition];
        return (
          <span key={condition} className="row">
            <span className="port-sample" data-tone={tone}>
              <Icon />
            </span>
            {label}
          </span>
        );
      })}
    </div>
  );
}
