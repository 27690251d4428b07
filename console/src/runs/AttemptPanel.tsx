import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Maximize2, Minimize2, X } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { ActivityIcon } from "../graph/looks.tsx";
import { to } from "../shell/addresses.ts";
import { EmptyState, Facts, formatDuration, formatTime, IconButton, Loaded } from "../ui/index.ts";
import { elapsed, isUnfinished, type Attempt, type Run } from "./attempts.ts";
import { AttemptStatus } from "./AttemptStatus.tsx";
import { AttemptTabs } from "./AttemptTabs.tsx";
import { recordQuery } from "./queries.ts";

export interface AttemptProps {
  run: Run;
  attempt: Attempt;
  /** All attempts of the same activity. */
  siblings: Attempt[];
  onChoose: (attempt: Attempt, tab?: string) => void;
}

type PanelProps = Omit<AttemptProps, "attempt"> & { name: string; attempt?: Attempt; onClose: () => void };

export function AttemptPanel({ name, attempt, onClose, ...rest }: PanelProps) {
  const [wide, setWide] = useState(false);
  return (
    <section
      className="attempt-panel"
      data-wide={wide}
      aria-label="Activity run"
      onKeyDown={(event) => event.key === "Escape" && !(event.target as Element).closest("dialog") && onClose()}
    >
      <div className="row attempt-title">
        {attempt && (
          <span className="tile">
            <ActivityIcon type={attempt.activityType} />
          </span>
        )}
        <h2 className="truncate" title={attempt?.path}>
          {attempt?.path ?? name}
        </h2>
        {attempt && <AttemptStatus attempt={attempt} />}
        <span className="grow" />
        {attempt && rest.siblings.length > 1 && <Stepper attempt={attempt} {...rest} />}
        <IconButton
          icon={wide ? Minimize2 : Maximize2}
          label={wide ? "Narrow the panel" : "Widen the panel"}
          onClick={() => setWide(!wide)}
        />
        <IconButton icon={X} label="Close the activity run" onClick={onClose} />
      </div>
      {attempt ? (
        <Details attempt={attempt} {...rest} />
      ) : (
        <EmptyState title={isUnfinished(rest.run.status) ? "It has not started yet" : "The run did not reach it"} />
      )}
    </section>
  );
}

function Stepper({ attempt, siblings, onChoose }: AttemptProps) {
  const at = siblings.indexOf(attempt);
  const step = (by: number) => () => onChoose(siblings.at((at + by) % siblings.length) ?? attempt);
  return (
    <span className="attempt-stepper">
      <IconButton icon={ChevronLeft} label="Previous" onClick={step(-1)} />
      {(at + 1).toLocaleString("en")} of {siblings.length.toLocaleString("en")}
      <IconButton icon={ChevronRight} label="Next" onClick={step(1)} />
    </span>
  );
}

function Details(props: AttemptProps) {
  const { activityType, activityRunStart, activityRunEnd, retryAttempt, childRunId, stubbed } = props.attempt;
  const query = useQuery(recordQuery(props.run.runId, props.attempt));
  return (
    <>
      <Facts
        facts={{
          Type: stubbed ? `${activityType} (stubbed)` : activityType,
          Started: formatTime(activityRunStart),
          Duration: activityRunEnd && formatDuration(elapsed(activityRunStart, activityRunEnd, 0)),
          Retry: retryAttempt > 0 && retryAttempt,
          "Child run": childRunId && <Link to={to.run(childRunId)}>Open the child run</Link>,
        }}
      />
      <Loaded query={query}>{(record) => <AttemptTabs key={record.activityRunId} record={record} {...props} />}</Loaded>
    </>
  );
}
