import { useQuery } from "@tanstack/react-query";
import { Ban, RotateCw, Workflow } from "lucide-react";
import { useState } from "react";
import { useParams } from "react-router";
import { useSession } from "../api/session.ts";
import { to } from "../shell/addresses.ts";
import { Button, LinkButton, Loaded, Page, StatusBadge } from "../ui/index.ts";
import { isUnfinished } from "./attempts.ts";
import { CancelDialog } from "./CancelDialog.tsx";
import { definitionQuery, runQuery } from "./queries.ts";
import { RerunDialog } from "./RerunDialog.tsx";
import { RunView } from "./RunView.tsx";
import "./runs.css";

export function Component() {
  const { id = "" } = useParams();
  return <RunPage key={id} id={id} />;
}

function RunPage({ id }: { id: string }) {
  const { canRun } = useSession();
  const query = useQuery(runQuery(id));
  const definition = useQuery(definitionQuery(id));
  const [dialog, setDialog] = useState<"cancel" | "rerun">();
  const close = () => setDialog(undefined);
  const run = query.data;
  const live = run !== undefined && isUnfinished(run.status);

  return (
    <Page
      title={run?.pipelineName ?? "Run"}
      crumbs={[{ label: "Pipeline runs", to: to.runs() }]}
      badge={
        run && (
          <span role="status" aria-label="Status of the run">
            <StatusBadge status={live && run.cancelling ? "Cancelling" : run.status} />
          </span>
        )
      }
      actions={
        run && (
          <>
            <LinkButton to={to.pipeline(run.pipelineName)} icon={Workflow}>
              Pipeline
            </LinkButton>
            {canRun && live && (
              <Button variant="danger" icon={Ban} disabled={run.cancelling} onClick={() => setDialog("cancel")}>
                Cancel run
              </Button>
            )}
            {canRun && !live && (
              <Button
                variant={run.status === "Succeeded" ? "default" : "primary"}
                icon={RotateCw}
                onClick={() => setDialog("rerun")}
              >
                Rerun
              </Button>
            )}
          </>
        )
      }
    >
      <Loaded query={query}>{(loaded) => <RunView run={loaded} definition={definition} />}</Loaded>
      {run && live && dialog === "cancel" && <CancelDialog run={run} onClose={close} />}
      {run && dialog === "rerun" && <RerunDialog run={run} activities={definition.data ?? []} onClose={close} />}
    </Page>
  );
}
