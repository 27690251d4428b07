import { useMutation } from "@tanstack/react-query";
import { ListChecks } from "lucide-react";
import { useState } from "react";
import { api, call } from "../api/client.ts";
import { ConnectionField, useConnections } from "../editor/Connections.tsx";
import { isConflict } from "../editor/draft.ts";
import { Findings, Validated } from "../editor/Findings.tsx";
import { DiscardDialog, LeaveGuard } from "../editor/LeaveGuard.tsx";
import { SqlEditor } from "../editor/SqlEditor.tsx";
import { useFindings } from "../editor/useFindings.ts";
import { Button, Choice, Dialog, Field, Notice, Refusal, Select } from "../ui/index.ts";
import { indexNow, phases, runKinds, saveScript, type ListedScript, type Output, type Script } from "./queries.ts";
import "./outputs.css";

/** A script, and where it was when it was chosen. */
export interface Chosen {
  script: ListedScript;
  index: number;
}

const blank: Script = { when: "before-ingest", connection: "", runs: "both", sql: "" };
const nothingFound = { findings: [], validated: 0, skipped: 0 };
const editable = ({ when, connection, runs, sql }: Script): Script => ({ when, connection, runs, sql });

export function ScriptDialog({ output, chosen, onClose }: { output: Output; chosen?: Chosen; onClose: () => void }) {
  const [script, setScript] = useState(editable(chosen?.script ?? blank));
  const [leaving, setLeaving] = useState(false);
  const change = (part: Partial<Script>) => setScript((old) => ({ ...old, ...part }));
  const key = JSON.stringify(script);
  const changed = key !== JSON.stringify(editable(chosen?.script ?? blank));
  const index = chosen ? indexNow(output, chosen.script, chosen.index) : -1;
  const complete = script.connection !== "" && script.sql.trim() !== "";

  const check = useFindings(script, key, async (subject, online, signal) => {
    const body = { script: subject, online, index: index < 0 ? undefined : index };
    return complete
      ? call(api.POST("/api/outputs/{name}/check", { params: { path: { name: output.name } }, body, signal }))
      : nothingFound;
  });
  const findings = check.verdict?.findings ?? [];
  const save = useMutation({ mutationFn: () => saveScript(output, index, script), onSuccess: onClose });
  const { dialect } = useConnections(script.connection).named ?? {};
  const { locked, file } = chosen?.script ?? {};
  const gone = chosen !== undefined && index < 0 && !save.isPending;
  const close = () => (changed ? setLeaving(true) : onClose());

  const actions = (
    <>
      <Button icon={ListChecks} disabled={!complete || check.validating} onClick={check.validate}>
        Validate SQL
      </Button>
      <span className="grow" />
    </>
  );
  return (
    <>
      <Dialog
        wide
        title={chosen ? "Edit SQL Script" : "Add SQL Script"}
        onClose={close}
        onSubmit={() => save.mutate()}
        actions={actions}
        confirm={{
          label: gone ? "Add as a new script" : chosen ? "Save" : "Add",
          disabled: !complete && !locked,
          busy: save.isPending,
        }}
      >
        <ConnectionField
          label="Connection"
          kind="database"
          name={script.connection}
          onChange={(connection) => change({ connection })}
        />
        <div className="field script-sql">
          <strong>SQL statement</strong>
          {locked ? (
            <Notice tone="neutral">{locked}, so it is not shown.</Notice>
          ) : (
            <SqlEditor
              label="SQL statement"
              text={script.sql}
              dialect={dialect}
              findings={findings}
              checked={check.verdict?.subject.sql}
              onChange={(sql) => change({ sql })}
            />
          )}
          <div className="field-note">
            End each statement with a semicolon. It is saved in {file ?? "pipelark.yaml"}.
          </div>
        </div>
        <Findings list={findings} />
        {check.validated && <Validated verdict={check.validated} />}
        <div className="script-settings">
          <div className="field" role="radiogroup" aria-label="When to run it">
            {(["before-ingest", "after-publish"] as const).map((when) => (
              <Choice
                key={when}
                type="radio"
                name="when"
                label={phases[when]}
                checked={script.when === when}
                onChange={() => change({ when })}
              />
            ))}
          </div>
          <Field label="Use it in">
            <Select value={script.runs} onChange={(event) => change({ runs: event.target.value as Script["runs"] })}>
              {Object.entries(runKinds).map(([runs, label]) => (
                <option key={runs} value={runs}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
        </div>
        {gone ? (
          <Notice tone="warning">
            Someone has changed or deleted this script meanwhile, so it is not overwritten. You can add yours beside
            theirs.
          </Notice>
        ) : isConflict(save.error) ? (
          <Notice tone="warning">
            Nothing was saved, as the output had changed meanwhile. Try again to save yours along with those changes.
          </Notice>
        ) : (
          <Refusal error={save.error ?? check.error} />
        )}
      </Dialog>
      {leaving && <DiscardDialog onKeep={() => setLeaving(false)} onDiscard={onClose} />}
      <LeaveGuard changed={changed} />
    </>
  );
}
