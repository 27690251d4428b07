import { useMutation } from "@tanstack/react-query";
import { Pencil, Play, Plus, ScrollText, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { useSession } from "../api/session.ts";
import { RunDialog } from "../pipelines/RunDialog.tsx";
import { to } from "../shell/addresses.ts";
import {
  Button,
  Dialog,
  EmptyState,
  IconButton,
  Notice,
  Page,
  Refusal,
  SqlView,
  Table,
  Toolbar,
  type Column,
} from "../ui/index.ts";
import { deleteScript, indexNow, phases, runKinds, type ListedScript, type Output } from "./queries.ts";
import { ScriptDialog, type Chosen } from "./ScriptDialog.tsx";

const startOf = (sql: string) => sql.slice(0, 400).trim().replace(/\s+/g, " ");

type Task = { is: "add" | "run" } | ({ is: "edit" | "delete" } & Chosen);

export function ScriptsPanel({ output }: { output: Output }) {
  const { canEdit, canRun } = useSession();
  const [task, setTask] = useState<Task>();
  const close = () => setTask(undefined);
  const columns: Column<ListedScript>[] = [
    { title: "Connection", width: "16%", cell: ({ connection }) => connection },
    {
      title: "SQL statement",
      cell: ({ sql, locked }) => (locked ? <span className="muted">{locked}</span> : <code>{startOf(sql)}</code>),
    },
    { title: "Settings", width: 190, cell: ({ when }) => phases[when] },
    { title: "Runs", width: 160, cell: ({ runs }) => runKinds[runs] },
    {
      title: "File",
      width: "14%",
      cell: ({ file }) => (
        <span className="muted" title={file}>
          {file}
        </span>
      ),
    },
  ];
  const buttons: Column<ListedScript> = {
    title: "Actions",
    hideTitle: true,
    width: 100,
    align: "right",
    cell: (script, index) => (
      <>
        <IconButton
          icon={Pencil}
          label={`Edit script ${index + 1}`}
          onClick={() => setTask({ is: "edit", script, index })}
        />
        <IconButton
          icon={Trash2}
          label={`Delete script ${index + 1}`}
          onClick={() => setTask({ is: "delete", script, index })}
        />
      </>
    ),
  };
  const actions = (
    <>
      {canEdit && (
        <Button icon={Plus} onClick={() => setTask({ is: "add" })}>
          Add Script
        </Button>
      )}
      {canRun && (
        <Button icon={Play} variant="primary" onClick={() => setTask({ is: "run" })}>
          Run
        </Button>
      )}
    </>
  );
  const crumbs = [
    { label: "Pipelines", to: to.pipelines },
    { label: output.name, to: to.pipeline(output.name) },
  ];
  const edit = (script: ListedScript) => setTask({ is: "edit", script, index: output.scripts.indexOf(script) });
  return (
    <Page title="SQL scripts" crumbs={crumbs} actions={actions}>
      <Toolbar>
        <p className="muted">
          These run around <Link to={to.pipeline(output.pipeline)}>{output.pipeline}</Link>. The scripts of one phase
          run at the same time, so put steps that need an order in one script.
        </p>
      </Toolbar>
      {output.scripts.length === 0 ? (
        <EmptyState icon={ScrollText} title="No SQL scripts yet">
          Add one to empty a staging table before ingest, or to write to a job log after publish.
        </EmptyState>
      ) : (
        <Table
          label="SQL scripts"
          columns={canEdit ? [...columns, buttons] : columns}
          rows={output.scripts}
          onRowClick={canEdit ? edit : undefined}
          minWidth={860}
        />
      )}
      {task?.is === "add" && <ScriptDialog output={output} onClose={close} />}
      {task?.is === "edit" && <ScriptDialog output={output} chosen={task} onClose={close} />}
      {task?.is === "delete" && <DeleteDialog output={output} chosen={task} onClose={close} />}
      {task?.is === "run" && <RunDialog name={output.name} onClose={close} />}
    </Page>
  );
}

function DeleteDialog({
  output,
  chosen: { script, index },
  onClose,
}: {
  output: Output;
  chosen: Chosen;
  onClose: () => void;
}) {
  const now = indexNow(output, script, index);
  const remove = useMutation({ mutationFn: () => deleteScript(output, now), onSuccess: onClose });
  return (
    <Dialog
      title="Delete this SQL script?"
      onClose={onClose}
      onSubmit={() => remove.mutate()}
      confirm={{ label: "Delete", variant: "danger", disabled: now < 0, busy: remove.isPending }}
    >
      {!script.locked && <SqlView text={script.sql} />}
      {script.file && <p className="muted">Its file, {script.file}, stays.</p>}
      {now < 0 && !remove.isPending ? (
        <Notice tone="warning">It has been changed or deleted meanwhile.</Notice>
      ) : (
        <Refusal error={remove.error} />
      )}
    </Dialog>
  );
}
