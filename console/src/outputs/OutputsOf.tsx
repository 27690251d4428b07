import { useMutation, useQueries, useQuery } from "@tanstack/react-query";
import { Plus, ScrollText } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { useSession } from "../api/session.ts";
import { sameName } from "../api/tree.ts";
import { pipelinesQuery } from "../pipelines/queries.ts";
import { to } from "../shell/addresses.ts";
import { Button, Dialog, EmptyState, Field, Input, Loading, Page, Table, type Column } from "../ui/index.ts";
import { createOutput, outputQuery, type Output } from "./queries.ts";

const columns: Column<Output>[] = [
  { title: "Output", cell: ({ name }) => <Link to={to.output(name)}>{name}</Link> },
  { title: "SQL scripts", width: 160, align: "right", cell: ({ scripts }) => scripts.length },
];

export function OutputsOf({ pipeline }: { pipeline: string }) {
  const [creating, setCreating] = useState(false);
  const list = useQuery(pipelinesQuery);
  const all = useQueries({
    queries: (list.data ?? []).filter(({ kind }) => kind === "output").map(({ name }) => outputQuery(name)),
  });
  const outputs = all.flatMap(({ data }) => (data && sameName(data.pipeline, pipeline) ? data : []));
  const create = useSession().canEdit && (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New output
    </Button>
  );
  const crumbs = [
    { label: "Pipelines", to: to.pipelines },
    { label: pipeline, to: to.pipeline(pipeline) },
  ];
  return (
    <Page title="Outputs" crumbs={crumbs} actions={create}>
      {outputs.length > 0 ? (
        <Table label="Outputs" columns={columns} rows={outputs} />
      ) : [list, ...all].some((query) => query.isPending) ? (
        <Loading />
      ) : (
        <EmptyState icon={ScrollText} title="No outputs yet">
          An output runs this pipeline with SQL scripts before it ingests and after it publishes. The pipeline's own
          file stays as it is.
        </EmptyState>
      )}
      {creating && <NewOutputDialog pipeline={pipeline} onClose={() => setCreating(false)} />}
    </Page>
  );
}

function NewOutputDialog({ pipeline, onClose }: { pipeline: string; onClose: () => void }) {
  const navigate = useNavigate();
  const [typed, setTyped] = useState(`${pipeline} output`);
  const name = typed.trim();
  const create = useMutation({
    mutationFn: () => createOutput(name, pipeline),
    onSuccess: () => navigate(to.output(name)),
  });
  return (
    <Dialog
      title="New output"
      onClose={onClose}
      onSubmit={() => create.mutate()}
      confirm={{ label: "Create", busy: create.isPending }}
    >
      <Field label="Name" hint="It is saved in pipelark.yaml." error={create.error?.message}>
        <Input required pattern=".*[^.\s].*" value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
    </Dialog>
  );
}
