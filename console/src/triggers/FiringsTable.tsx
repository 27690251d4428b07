import { Play, RotateCcw } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, call } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { to } from "../shell/addresses.ts";
import { Dialog, formatTime, IconButton, Notice, Refusal, StatusBadge, Table, type Column } from "../ui/index.ts";
import { spanOf } from "./parts.tsx";
import { useTriggerChange, type Firing, type Trigger } from "./queries.ts";

const verbFor = ({ runId }: Firing) => (runId ? "Rerun" : "Run");

export function FiringsTable({ trigger, firings }: { trigger: Trigger; firings: Firing[] }) {
  const { canRun } = useSession();
  const [chosen, choose] = useState<Firing>();
  const noteOf = ({ message, retryAt }: Firing) =>
    retryAt && trigger.state === "Started" ? `Runs again on ${formatTime(retryAt)}. ${message}` : message;

  const columns: (Column<Firing> | false)[] = [
    { title: trigger.windowed ? "Window start" : "Due", width: 200, cell: ({ time }) => formatTime(time) },
    trigger.windowed
      ? { title: "Window end", width: 190, cell: ({ until }) => until && formatTime(until) }
      : { title: "Pipeline", width: "20%", cell: ({ pipelineName }) => pipelineName },
    { title: "Status", width: 165, cell: ({ status }) => <StatusBadge status={status} /> },
    { title: "Run", width: 150, cell: (one) => <RunLink firing={one} /> },
    { title: "Note", cell: (one) => <span title={noteOf(one)}>{noteOf(one)}</span> },
    canRun && {
      title: "Rerun",
      hideTitle: true,
      width: 62,
      cell: (one) =>
        !["Queued", "InProgress", "Waiting"].includes(one.status) && (
          <IconButton
            icon={one.runId ? RotateCcw : Play}
            label={`${verbFor(one)} ${spanOf(one)}`}
            onClick={() => choose(one)}
          />
        ),
    },
  ];
  return (
    <div className="firings">
      <Table
        label={trigger.windowed ? "Windows" : "Firings"}
        columns={columns.filter((column) => column !== false)}
        rows={firings}
        rowKey={({ id }) => id}
        minWidth={960}
      />
      {chosen && <RerunDialog name={trigger.name} firing={chosen} onClose={() => choose(undefined)} />}
    </div>
  );
}

function RunLink({ firing: { runId, tries } }: { firing: Firing }) {
  if (!runId) return null;
  return (
    <span className="row">
      <Link to={to.run(runId)} className="mono">
        {runId.slice(0, 8)}
      </Link>
      {tries > 1 && <span className="muted">try {tries}</span>}
    </span>
  );
}

function RerunDialog({ name, firing, onClose }: { name: string; firing: Firing; onClose: () => void }) {
  const params = { path: { name, id: firing.id } };
  const rerun = useTriggerChange(() => call(api.POST("/api/triggers/{name}/firings/{id}/rerun", { params })), onClose);
  return (
    <Dialog
      title={`${verbFor(firing)} ${firing.pipelineName}?`}
      onClose={onClose}
      onSubmit={() => rerun.mutate()}
      confirm={{ label: verbFor(firing), busy: rerun.isPending }}
    >
      <Refusal error={rerun.error} />
      {firing.status === "OutcomeUnknown" && (
        <Notice tone="warning">SQL of its last run may have taken effect. See whether it did first.</Notice>
      )}
      <p>It runs for {spanOf(firing)}, from its first activity and with today's definitions.</p>
    </Dialog>
  );
}
