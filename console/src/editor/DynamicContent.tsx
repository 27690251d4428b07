import { AtSign } from "lucide-react";
import { useState } from "react";
import { isObject } from "../api/json.ts";
import { get, startsWith, type Path } from "../api/tree.ts";
import { Button, Dialog, IconButton } from "../ui/index.ts";
import { allActivities, isScript } from "./activities.ts";
import { useEditing } from "./context.ts";

const quoted = (name: string) => `'${name.replaceAll("'", "''")}'`;
const member = (name: string) => (/^[A-Za-z_]\w*$/.test(name) ? `.${name}` : `[${quoted(name)}]`);
const keysOf = (value: unknown) => (isObject(value) ? Object.keys(value) : []);

/** The expressions that a setting may want, by group. */
function suggestions(properties: unknown, path: Path): Record<string, string[]> {
  const { around = [], others = [] } = Object.groupBy(allActivities(properties), (one) =>
    startsWith(path, one.path) ? "around" : "others",
  );
  return {
    "ForEach item": around.some((one) => one.type === "ForEach") ? ["item()"] : [],
    Parameters: keysOf(get(properties, "parameters")).map((name) => `pipeline().parameters${member(name)}`),
    Variables: keysOf(get(properties, "variables")).map((name) => `variables(${quoted(name)})`),
    "Activity outputs": others.map(
      (one) => `activity(${quoted(one.name)}).output${isScript(one) ? ".resultSets[0].rows[0]" : ""}`,
    ),
    "System variables": ["pipeline().RunId", "pipeline().Pipeline", "pipeline().TriggerTime", "utcNow()"],
  };
}

interface DynamicContentProps {
  path: Path;
  /** Says what it is for, and makes the button an icon. */
  label?: string;
  onPick: (expression: string) => void;
}

export function DynamicContent({ path, label, onPick }: DynamicContentProps) {
  const { properties } = useEditing();
  const [open, setOpen] = useState(false);
  const show = () => setOpen(true);
  function pick(expression: string) {
    setOpen(false);
    onPick(expression);
  }
  return (
    <>
      {label ? (
        <IconButton icon={AtSign} label={label} onClick={show} />
      ) : (
        <Button variant="ghost" icon={AtSign} onClick={show}>
          Add dynamic content
        </Button>
      )}
      {open && (
        <Dialog title="Add dynamic content" onClose={() => setOpen(false)}>
          {!label && (
            <p className="muted">
              This is pasted into the SQL without quotes. Pass a value as a script parameter instead.
            </p>
          )}
          {Object.entries(suggestions(properties, path)).map(
            ([group, expressions]) =>
              expressions.length > 0 && (
                <section key={group} className="suggestions">
                  <h3>{group}</h3>
                  {expressions.map((expression) => (
                    <button key={expression} type="button" className="mono" onClick={() => pick(expression)}>
                      {expression}
                    </button>
                  ))}
                </section>
              ),
          )}
        </Dialog>
      )}
    </>
  );
}
