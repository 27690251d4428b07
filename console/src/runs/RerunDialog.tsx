import { RotateCw } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client.ts";
import { flatten, type Activity } from "../graph/activities.ts";
import { Choice, Dialog, Field, Input, Refusal, Select, useAddress } from "../ui/index.ts";
import type { Run } from "./attempts.ts";
import { useStartRun } from "./queries.ts";

const ways = {
  failure: { label: "From the failure", effect: "What succeeded is not repeated." },
  activity: { label: "From an activity", effect: "It runs again, and so does all that follows it." },
  all: { label: "From the start", effect: "Every activity runs again." },
};
type Way = keyof typeof ways;

export function RerunDialog({ run, activities, onClose }: { run: Run; activities: Activity[]; onClose: () => void }) {
  const [{ activity: selected }] = useAddress();
  const names = flatten(activities).map(({ name }) => name);
  const offered: Way[] = run.status === "Succeeded" ? ["activity", "all"] : ["failure", "activity", "all"];
  const [way, setWay] = useState<Way>(run.status !== "Succeeded" ? "failure" : selected ? "activity" : "all");
  const [picked, setPicked] = useState(selected);
  const from = names.find((name) => name === picked) ?? names[0];
  const [secrets, setSecrets] = useState<ReadonlyMap<string, string>>(new Map());
  const rerun = useStartRun(() => {
    const parameters = Object.fromEntries(secrets.entries().filter(([, text]) => text !== ""));
    const start = { failure: {}, activity: { from }, all: { all: true } }[way];
    return api.POST("/api/runs/{id}/rerun", { params: { path: { id: run.runId } }, body: { ...start, parameters } });
  });

  return (
    <Dialog
      title={`Rerun ${run.pipelineName}`}
      onClose={onClose}
      onSubmit={() => rerun.mutate()}
      confirm={{ label: "Rerun", icon: RotateCw, busy: rerun.isPending, disabled: way === "activity" && !from }}
    >
      <Refusal error={rerun.error} />
      <p className="muted">A rerun uses today's definitions with this run's parameters.</p>
      <div role="radiogroup" aria-label="Where to start" className="rerun-ways">
        {offered.map((one) => (
          <Choice
            key={one}
            type="radio"
            name="way"
            checked={way === one}
            onChange={() => setWay(one)}
            label={
              <span>
                <b>{ways[one].label}</b> <span className="muted">{ways[one].effect}</span>
              </span>
            }
          />
        ))}
      </div>
      {way === "activity" && (
        <Field label="Start at">
          <Select value={from} onChange={(event) => setPicked(event.target.value)}>
            {names.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {run.maskedParameters.map((name) => (
        <Field
          key={name}
          label={name}
          hint="History keeps no secret, so enter it again if the remaining work needs it."
        >
          <Input
            type="password"
            autoComplete="new-password"
            value={secrets.get(name) ?? ""}
            onChange={(event) => setSecrets(new Map(secrets).set(name, event.target.value))}
          />
        </Field>
      ))}
    </Dialog>
  );
}
