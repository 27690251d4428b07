import { Plus } from "lucide-react";
import { useState } from "react";
import { contentOf, get, isMask, sameName, textAt, update, type Path } from "../api/tree.ts";
import { Button, Choice, Field, Input, Notice } from "../ui/index.ts";
import { newBlock } from "./activities.ts";
import { ConnectionField, useConnections } from "./Connections.tsx";
import { useEditing, useSetting } from "./context.ts";
import { RadioSetting, TextField } from "./controls.tsx";
import { ScriptBlock } from "./ScriptBlock.tsx";
import { minutes } from "./spelling.ts";

/** Where an activity or a log location names its connection. It keeps the form that it has. */
function connectionKeys(owner: unknown, fabric: boolean): Path {
  const linked = get(owner, "linkedServiceName");
  if (typeof linked === "string") return ["linkedServiceName"];
  const external = !linked && (fabric || get(owner, "externalReferences") !== undefined);
  return external ? ["externalReferences", "connection"] : ["linkedServiceName", "referenceName"];
}

function useConnection(path: Path, fabric: boolean) {
  const owner = useSetting(path);
  const keys = connectionKeys(owner.value, fabric);
  const setting = useSetting([...path, ...keys]);
  const item = get(owner.value, "connectionSettings") ?? get(owner.value, "linkedService");
  function onChange(name: string) {
    owner.change((old) => {
      const named = update(old, keys, () => name);
      if (keys.at(-1) !== "referenceName") return named;
      return update(named, ["linkedServiceName", "type"], (type) => type ?? "LinkedServiceReference");
    });
  }
  const missing =
    owner.findings.find((finding) => finding.code === "missing-connection") &&
    "Select a connection, or make a new one.";
  const name = item ? textAt(item, "name") : contentOf(setting.value);
  return { name, locked: item !== undefined || isMask(name), error: setting.error ?? missing, onChange };
}

export function ScriptSettings({ activity }: { activity: Path }) {
  const { locked, ...connection } = useConnection(activity, useEditing().fabric);
  const dialect = useConnections(connection.name).named?.dialect;
  const settings = [...activity, "typeProperties"];
  const blocks = useSetting([...settings, "scripts"]);
  const list = blocks.value ?? [];
  return (
    <div className="padded stack settings">
      {locked ? (
        <Field inline label="Connection" hint="It is written into the activity, and is kept as it is.">
          <Input readOnly value={isMask(connection.name) ? "Hidden" : connection.name} />
        </Field>
      ) : (
        <ConnectionField inline label="Connection" kind="database" {...connection} />
      )}
      {Array.isArray(list) ? (
        <>
          {list.map((_, i) => (
            <ScriptBlock key={i} path={[...settings, "scripts", i]} dialect={dialect} alone={list.length === 1} />
          ))}
          <div className="row">
            <Button icon={Plus} onClick={() => blocks.append(newBlock)}>
              Add block
            </Button>
            <span className="muted">The blocks run in order, on one connection.</span>
          </div>
        </>
      ) : (
        <Notice tone="neutral">The blocks are given by an expression, and are kept as they are.</Notice>
      )}
      <Advanced settings={settings} />
    </div>
  );
}

function Advanced({ settings }: { settings: Path }) {
  const logs = [...settings, "logSettings"];
  const logging = useSetting(logs);
  const [open] = useState(Boolean(logging.value));
  const external = sameName(textAt(logging.value, "logDestination"), "ExternalStore");
  return (
    <details className="advanced" open={open}>
      <summary>Advanced</summary>
      <div className="stack">
        <TextField
          label="Block timeout (minutes)"
          path={[...settings, "scriptBlockExecutionTimeout"]}
          spelling={minutes}
          placeholder="120"
          hint="For each block. One that runs longer fails the activity."
        />
        <div className="beside-label stack">
          <Choice
            label="Enable logging"
            checked={Boolean(logging.value)}
            onChange={({ target }) => logging.set(target.checked ? { logDestination: "ActivityOutput" } : undefined)}
          />
          {Boolean(logging.value) && (
            <RadioSetting
              path={[...logs, "logDestination"]}
              label="Script log output"
              options={{ ActivityOutput: "Activity output", ExternalStore: "External storage" }}
            />
          )}
        </div>
        {external && <LogLocation path={[...logs, "logLocationSettings"]} />}
      </div>
    </details>
  );
}

function LogLocation({ path }: { path: Path }) {
  const { name, error, onChange } = useConnection(path, false);
  if (isMask(useSetting(path).value))
    return <p className="beside-label muted">The place of the logs is secret, and is kept as it is.</p>;
  return (
    <>
      <ConnectionField inline label="Log storage" kind="store" name={name} error={error} onChange={onChange} />
      <TextField
        label="Folder path"
        path={[...path, "path"]}
        hint="The logs go to scriptactivity-logs in this folder."
      />
    </>
  );
}
