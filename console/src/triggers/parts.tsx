import { Fragment } from "react";
import { Link } from "react-router";
import { to } from "../shell/addresses.ts";
import { Badge, formatTime, StatusBadge, statusText } from "../ui/index.ts";
import type { Firing, Trigger } from "./queries.ts";

/** "TumblingWindowTrigger" as "Tumbling window". */
export const kindOf = ({ type }: Trigger) => statusText(type.replace(/(?<=.)Trigger$/, ""));

export function TriggerState({ trigger: { state, canStart, problems } }: { trigger: Trigger }) {
  if (canStart || state === "Disabled") return <StatusBadge status={state} />;
  return (
    <Badge tone={state === "Started" ? "danger" : "warning"} title={problems[0]?.message}>
      Cannot fire
    </Badge>
  );
}

export function Targets({ trigger }: { trigger: Trigger }) {
  return trigger.targets.map(({ pipelineName }, i) => (
    <Fragment key={i}>
      {i > 0 && ", "}
      <Link to={to.pipeline(pipelineName)}>{pipelineName}</Link>
    </Fragment>
  ));
}

export const spanOf = ({ time, until }: Firing) => formatTime(time) + (until ? ` to ${formatTime(until)}` : "");
