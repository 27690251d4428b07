import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, call } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { Component as Pipelines } from "../pipelines/PipelinesPage.tsx";
import { to } from "../shell/addresses.ts";
import { Dialog, Field, Input, Page } from "../ui/index.ts";
import { refreshFactory } from "./draft.ts";
import { EditingIsOff } from "./EditingIsOff.tsx";

export function Component() {
  const navigate = useNavigate();
  const [name, setName] = useState("");
  const create = useMutation({
    mutationFn: () => call(api.POST("/api/pipelines/{name}/source", { params: { path: { name: name.trim() } } })),
    onSuccess(source) {
      refreshFactory();
      void navigate(to.editor(source.name), { replace: true });
    },
  });
  const close = () => void navigate(to.pipelines, { replace: true });
  if (!useSession().canEdit)
    return (
      <Page title="New pipeline">
        <EditingIsOff />
      </Page>
    );
  return (
    <>
      <Pipelines />
      <Dialog
        title="New pipeline"
        onClose={close}
        onSubmit={() => create.mutate()}
        confirm={{ label: "Create", busy: create.isPending }}
      >
        <Field label="Name" hint="Letters, digits, spaces, dashes and underscores." error={create.error?.message}>
          <Input required pattern=".*[^.\s].*" value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
      </Dialog>
    </>
  );
}
