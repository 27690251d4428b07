import { useMutation } from "@tanstack/react-query";
import { ListChecks, Play, Save, ScrollText, SlidersHorizontal, Undo2 } from "lucide-react";
import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import type { Schemas } from "../api/client.ts";
import { RunDialog } from "../pipelines/RunDialog.tsx";
import { to } from "../shell/addresses.ts";
import { Button, LinkButton, Notice, Page, Refusal, Toolbar } from "../ui/index.ts";
import { top } from "./activities.ts";
import { AddScript } from "./ActivityPanel.tsx";
import { EditingContext } from "./context.ts";
import { commitTyping } from "./controls.tsx";
import { checkDraft, DraftStore, isChanged } from "./draft.ts";
import { ProblemCount, Validated } from "./Findings.tsx";
import { LeaveGuard } from "./LeaveGuard.tsx";
import { SaveFailure } from "./SaveFailure.tsx";
import { useFindings } from "./useFindings.ts";
import { useSelection, Workbench } from "./Workbench.tsx";
import "./Editor.css";

export function Editor({ opened }: { opened: Schemas["Source"] }) {
  const [store] = useState(() => new DraftStore(opened));
  const state = useSyncExternalStore(store.subscribe, store.getState);
  const { source, draft, past, revision } = state;
  const { name } = source;
  const changed = isChanged(state);
  const check = useFindings(draft, revision, (subject, online, signal) => checkDraft(name, subject, online, signal));
  const findings = check.verdict?.findings ?? [];
  const selection = useSelection(draft.properties);
  const [running, setRunning] = useState(false);
  const save = useMutation({ mutationFn: store.save });
  const reload = useMutation({ mutationFn: store.reload, onSuccess: save.reset });

  useSaveKey(() => {
    commitTyping();
    save.mutate(false);
  });
  function run() {
    const start = () => setRunning(store.getState().source.loaded);
    if (changed || state.waiting) save.mutate(false, { onSuccess: start });
    else start();
  }

  const actions = (
    <>
      <Button
        icon={Save}
        variant={changed ? "primary" : undefined}
        aria-keyshortcuts="Control+S Meta+S"
        title="Ctrl+S"
        onClick={() => save.mutate(false)}
      >
        Save
      </Button>
      <Button icon={Play} variant={changed ? undefined : "primary"} disabled={!changed && !source.loaded} onClick={run}>
        {changed ? "Save and run" : "Run"}
      </Button>
    </>
  );
  const status = (
    <span role="status" className="muted truncate">
      {changed ? "Unsaved changes" : `Saved in ${source.file}`}
    </span>
  );
  const crumbs = [
    { label: "Pipelines", to: to.pipelines },
    { label: name, to: to.pipeline(name) },
  ];
  return (
    <EditingContext
      value={{
        store,
        properties: draft.properties,
        fabric: source.fabric,
        findings,
        checked: check.verdict?.subject.properties,
        select: selection.select,
      }}
    >
      <Page title="Edit" crumbs={crumbs} badge={status} actions={actions}>
        {save.error && (
          <SaveFailure
            error={save.error}
            name={name}
            properties={draft.properties}
            onSave={save.mutate}
            onReload={() => reload.mutate()}
          />
        )}
        <Refusal error={reload.error ?? (save.error ? null : check.error)} />
        {!source.loaded && (
          <Notice tone="warning">
            The saved file has errors, so runs still use the version before it. Mend them and save again.
          </Notice>
        )}
        <Toolbar>
          <AddScript list={top} label="Add Script" />
          <Button variant="ghost" icon={Undo2} disabled={past.length === 0} onClick={() => void store.undo()}>
            Undo
          </Button>
          <Button variant="ghost" icon={ListChecks} disabled={check.validating} onClick={check.validate}>
            Validate SQL
          </Button>
          <Button variant="ghost" icon={SlidersHorizontal} onClick={() => selection.showPipeline("parameters")}>
            Parameters
          </Button>
          <LinkButton variant="ghost" icon={ScrollText} to={to.output(name)}>
            Outputs
          </LinkButton>
          <span className="grow" />
          <ProblemCount findings={findings} onClick={() => selection.showPipeline("problems")} />
        </Toolbar>
        {check.validated && <Validated verdict={check.validated} />}
        <Workbench selection={selection} />
      </Page>
      {running && <RunDialog name={name} onClose={() => setRunning(false)} />}
      <LeaveGuard changed={changed || state.waiting} />
    </EditingContext>
  );
}

function useSaveKey(save: () => void) {
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
    event.preventDefault();
    save();
  });
  useEffect(() => {
    const done = new AbortController();
    addEventListener("keydown", (event) => pressed(event), done);
    return () => done.abort();
  }, []);
}
