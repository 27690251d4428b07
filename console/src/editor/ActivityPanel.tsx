import { Plus, Trash2 } from "lucide-react";
import { listOf } from "../api/json.ts";
import { get, isMask, startsWith, type Path } from "../api/tree.ts";
import { Button, Field, Input, JsonView, Tabs } from "../ui/index.ts";
import { addScript, isScript, listsIn, removeActivity, type Placed } from "./activities.ts";
import { useEditing, useSetting, type ActivityTab } from "./context.ts";
import { FlagSetting, TextField, useName } from "./controls.tsx";
import { Dependencies } from "./Dependencies.tsx";
import { Findings } from "./Findings.tsx";
import { ScriptSettings } from "./ScriptSettings.tsx";
import { plain, wholeNumber } from "./spelling.ts";

/** The tab that shows a place in an activity. */
export function tabOf(activity: Path, place: Path, code?: string): ActivityTab {
  const under = (...keys: string[]) => keys.some((key) => startsWith(place, [...activity, key]));
  if (under("dependsOn")) return "dependencies";
  return code === "missing-connection" || under("typeProperties", "linkedServiceName", "externalReferences")
    ? "settings"
    : "general";
}

interface ActivityPanelProps {
  activity: Placed;
  tab: ActivityTab;
  onTab: (tab: ActivityTab) => void;
}

export function ActivityPanel({ activity, tab, onTab }: ActivityPanelProps) {
  const { store, select } = useEditing();
  const { findings } = useSetting(activity.path);
  const onTabs = Object.groupBy(findings, (one) => tabOf(activity.path, one.path, one.code));
  const script = isScript(activity);
  const tabs = [
    { id: "general", label: "General", count: script ? onTabs.general?.length : 0 },
    { id: "settings", label: "Settings", count: onTabs.settings?.length },
    { id: "dependencies", label: "Dependencies", count: onTabs.dependencies?.length },
  ] as const;
  function remove() {
    select(undefined);
    store.edit((all) => removeActivity(all, activity));
  }
  const extra = (
    <>
      <strong className="truncate">{activity.name}</strong>
      {script && (
        <Button variant="ghost" icon={Trash2} onClick={remove}>
          Delete activity
        </Button>
      )}
    </>
  );
  return (
    <Tabs
      label="Activity"
      tabs={script ? tabs : tabs.slice(1)}
      value={!script && tab === "general" ? "settings" : tab}
      onChange={onTab}
      extra={extra}
    >
      {tab === "dependencies" ? (
        <Dependencies activity={activity} />
      ) : !script ? (
        <OtherActivity activity={activity} />
      ) : tab === "settings" ? (
        <ScriptSettings activity={activity.path} />
      ) : (
        <div className="padded stack settings">
          <General activity={activity} />
          <Findings list={onTabs.general ?? []} />
        </div>
      )}
    </Tabs>
  );
}

function General({ activity: { name, path } }: { activity: Placed }) {
  const { store } = useEditing();
  const { input, error } = useName(name, (to) => store.rename(name, to));
  const policy = (key: string) => [...path, "policy", key];
  return (
    <>
      <Field inline label="Name" error={error}>
        <Input {...input} />
      </Field>
      <TextField label="Description" path={[...path, "description"]} spelling={plain} />
      <TextField
        label="Timeout"
        path={policy("timeout")}
        placeholder="0.12:00:00"
        hint="For the whole activity, as days.hh:mm:ss."
      />
      <TextField label="Retry" path={policy("retry")} spelling={wholeNumber} placeholder="0" />
      <TextField
        label="Retry interval (seconds)"
        path={policy("retryIntervalInSeconds")}
        spelling={wholeNumber}
        placeholder="30"
      />
      <div className="beside-label row radios">
        <FlagSetting label="Secure input" path={policy("secureInput")} />
        <FlagSetting label="Secure output" path={policy("secureOutput")} />
      </div>
    </>
  );
}

function OtherActivity({ activity }: { activity: Placed }) {
  const { properties } = useEditing();
  const { value, findings } = useSetting(activity.path);
  const lists = listsIn(properties, activity).filter((list) => !isMask(get(properties, ...list.path)));
  return (
    <div className="padded stack settings">
      <p className="muted">
        This {activity.type} activity is edited in its file. Saving leaves its settings as they are.
      </p>
      {lists.length > 0 && (
        <div className="row wrap">
          {lists.map(({ label, path }) => (
            <AddScript key={path.join("/")} list={path} label={label ? `Add Script: ${label}` : "Add Script inside"} />
          ))}
        </div>
      )}
      <Findings list={findings} />
      <JsonView value={value} />
    </div>
  );
}

export function AddScript({ list, label }: { list: Path; label: string }) {
  const { store, properties, select } = useEditing();
  function add() {
    store.edit((all) => addScript(all, list));
    select([...list, listOf(get(properties, ...list)).length], "general");
  }
  return (
    <Button icon={Plus} onClick={add}>
      {label}
    </Button>
  );
}
