import { Pause, Play } from "lucide-react";
import { useState } from "react";
import { api, call } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { Button, Dialog, formatTime, Refusal } from "../ui/index.ts";
import { useTriggerChange, type Trigger } from "./queries.ts";

type Verb = "Start" | "Stop";

/** Buttons that start or stop triggers, and the dialog in which they ask first: a start can run years of windows. */
export function useSwitch() {
  const { canRun } = useSession();
  const [asked, ask] = useState<{ trigger: Trigger; verb: Verb }>();
  function button(trigger: Trigger) {
    const verb = trigger.state === "Started" ? "Stop" : "Start";
    if (!canRun || (verb === "Start" && !trigger.canStart)) return null;
    const icon = verb === "Start" ? Play : Pause;
    return (
      <Button icon={icon} aria-label={`${verb} ${trigger.name}`} onClick={() => ask({ trigger, verb })}>
        {verb}
      </Button>
    );
  }
  return { button, dialog: asked && <SwitchDialog {...asked} onClose={() => ask(undefined)} /> };
}

function SwitchDialog({ trigger, verb, onClose }: { trigger: Trigger; verb: Verb; onClose: () => void }) {
  const address = verb === "Start" ? "/api/triggers/{name}/start" : "/api/triggers/{name}/stop";
  const change = useTriggerChange(() => call(api.POST(address, { params: { path: { name: trigger.name } } })), onClose);
  return (
    <Dialog
      title={`${verb} ${trigger.name}?`}
      onClose={onClose}
      onSubmit={() => change.mutate()}
      confirm={{ label: `${verb} trigger`, busy: change.isPending }}
    >
      <Refusal error={change.error} />
      <p>{consequence(trigger, verb)}</p>
    </Dialog>
  );
}

function consequence({ windowed, nextFirings: [next] }: Trigger, verb: Verb) {
  if (verb === "Stop") {
    return `Its runs go on to their end. ${windowed ? "Windows that fall due wait until it is started again." : "Times that pass while it is stopped are not made up for."}`;
  }
  if (windowed) return "Every window that is due and has not run will run, back to the trigger's start.";
  return next ? `It fires next on ${formatTime(next)}.` : "Its schedule has ended, so it will not fire.";
}
