import { Handle, Position, type Node, type NodeProps } from "@xyflow/react";
import { ChevronsDownUp, ChevronsUpDown, CircleAlert, TriangleAlert } from "lucide-react";
import { IconButton, StatusIcon, statusText, toneOf } from "../ui/index.ts";
import { inside, type Condition } from "./activities.ts";
import type { Box } from "./layout.ts";
import { ActivityIcon, conditionLooks } from "./looks.tsx";

/** What a screen adds to an activity's box. */
export interface Mark {
  status?: string;
  /** Follows the type, such as a duration. */
  note?: string;
  problem?: "error" | "warning";
  /** The run has not come to it. */
  unreached?: boolean;
}

export type ActivityNodeType = Node<{
  box: Box;
  ports: { condition: Condition; y: number }[];
  mark: Mark;
  chosen: boolean;
  choose: () => void;
  toggle: () => void;
  reveal: () => void;
}>;

/** Lets a name such as LoadNew_orders wrap between its words. */
const withBreaks = (name: string) =>
  name.split(/(?<=[a-z])(?=[A-Z])|(?<=_)/).flatMap((word, i) => [word, <wbr key={i} />]);

export function ActivityNode({ data, isConnectable }: NodeProps<ActivityNodeType>) {
  const { box, ports, mark, chosen } = data;
  const { name, type, inactive, bodies } = box.activity;
  const held = bodies.length > 0 && !box.lanes ? `${inside(box.activity).length} inside` : undefined;
  const detail = [type, inactive ? "inactive" : (mark.note ?? held)].filter(Boolean).join(" · ");
  const tone = mark.problem === "error" ? "danger" : mark.status && toneOf(mark.status);
  const spoken = [name, detail, mark.status && statusText(mark.status), mark.problem].filter(Boolean).join(", ");

  return (
    <div
      className="activity"
      data-tone={tone}
      data-chosen={chosen}
      data-open={Boolean(box.lanes)}
      data-faint={inactive === true || mark.unreached === true || mark.status === "Skipped"}
    >
      <Handle
        type="target"
        position={Position.Left}
        className="activity-entry"
        isConnectable={isConnectable}
        isConnectableStart={false}
      />
      <div className="activity-head">
        <button
          type="button"
          className="activity-button"
          title={name}
          aria-label={spoken}
          aria-pressed={chosen}
          onClick={data.choose}
          onFocus={(event) => event.target.matches(":focus-visible") && data.reveal()}
        >
          <span className="tile">
            <ActivityIcon type={type} />
          </span>
          <span className="grow">
            <span className="activity-name">{withBreaks(name)}</span>
            <span className="activity-detail truncate">{detail}</span>
          </span>
        </button>
        {bodies.length > 0 && (
          <IconButton
            icon={box.lanes ? ChevronsDownUp : ChevronsUpDown}
            label={`${box.lanes ? "Close" : "Open"} ${name}`}
            aria-expanded={Boolean(box.lanes)}
            onClick={data.toggle}
          />
        )}
      </div>
      {(mark.status ?? mark.problem) && (
        <span className="activity-mark" data-tone={tone ?? "warning"}>
          {mark.status ? (
            <StatusIcon status={mark.status} />
          ) : mark.problem === "error" ? (
            <CircleAlert />
          ) : (
            <TriangleAlert />
          )}
        </span>
      )}
      {box.lanes?.map(({ label, top, empty }) => (
        <div key={top} className="activity-lane truncate" style={{ top }}>
          <b>{label}</b> {empty && "No activities"}
        </div>
      ))}
      {ports.map(({ condition, y }) => {
        const { label, tone, icon: Icon } = conditionLooks[condition];
        return (
          <Handle
            key={condition}
            id={condition}
            type="source"
            position={Position.Right}
            className="activity-port"
            style={{ top: y }}
            title={label}
            data-tone={tone}
            data-used={box.used.includes(condition)}
            isConnectable={isConnectable}
          >
            <Icon />
          </Handle>
        );
      })}
    </div>
  );
}
