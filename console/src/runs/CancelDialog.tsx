import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, call, queryClient } from "../api/client.ts";
import { Button, Choice, Dialog, Refusal } from "../ui/index.ts";
import type { Run } from "./attempts.ts";

export function CancelDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const [recursive, setRecursive] = useState(true);
  const cancel = useMutation({
    mutationFn: () =>
      call(api.POST("/api/runs/{id}/cancel", { params: { path: { id: run.runId } }, body: { recursive } })),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["runs"] }).then(onClose),
  });

  return (
    <Dialog
      title={`Cancel this run of ${run.pipelineName}?`}
      onClose={onClose}
      onSubmit={() => cancel.mutate()}
      actions={
        <>
          <Button onClick={onClose}>Let it run</Button>
          <Button type="submit" variant="danger" busy={cancel.isPending}>
            Cancel run
          </Button>
        </>
      }
    >
      <Refusal error={cancel.error} />
      <p>Statements under way are cancelled on their servers. What has been committed stays.</p>
      {run.attempts.some(({ childRunId }) => childRunId) && (
        <Choice
          label="Also cancel child runs that it does not wait for"
          checked={recursive}
          onChange={(event) => setRecursive(event.target.checked)}
        />
      )}
    </Dialog>
  );
}
