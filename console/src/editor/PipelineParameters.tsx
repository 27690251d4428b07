import { Plus, Trash2 } from "lucide-react";
import { isObject } from "../api/json.ts";
import { sameName, textAt, update } from "../api/tree.ts";
import { Button, IconButton, Input } from "../ui/index.ts";
import { freeName } from "./activities.ts";
import { useSetting } from "./context.ts";
import { GridHead, SelectSetting, TextSetting, useName } from "./controls.tsx";
import { Findings } from "./Findings.tsx";
import { json, plain } from "./spelling.ts";

const types = ["String", "Int", "Float", "Bool", "Array", "Object", "SecureString"];
const entriesOf = (value: unknown) => (isObject(value) ? Object.entries(value) : []);

export function PipelineParameters() {
  const { value, change, findings } = useSetting(["parameters"]);
  const names = entriesOf(value).map(([name]) => name);
  const add = () => change((old) => update(old, [freeName("parameter", names)], () => ({ type: "String" })));
  return (
    <div className="padded stack settings">
      {names.length > 0 && (
        <table className="grid pipeline-parameters" aria-label="Pipeline parameters">
          <GridHead titles={["Name", "Type", "Default value"]} />
          <tbody>
            {names.map((name, i) => (
              <Row key={i} name={name} number={i + 1} others={names.toSpliced(i, 1)} />
            ))}
          </tbody>
        </table>
      )}
      <Findings list={findings} />
      <div className="row">
        <Button icon={Plus} onClick={add}>
          New parameter
        </Button>
        <span className="muted">
          A run is given its parameters, and reads one as <code>@pipeline().parameters.name</code>
        </span>
      </div>
    </div>
  );
}

function Row({ name, number, others }: { name: string; number: number; others: string[] }) {
  const all = useSetting(["parameters"]);
  const { value, set } = useSetting(["parameters", name]);
  const { input, error } = useName(name, (to) => {
    if (to === "" || others.some((other) => sameName(other, to)))
      throw new Error("Each parameter needs a name of its own.");
    all.change((old) => Object.fromEntries(entriesOf(old).map(([key, one]) => [key === name ? to : key, one])));
  });
  const isText = /^(|string|securestring)$/i.test(textAt(value, "type"));
  return (
    <tr>
      <td>
        <Input aria-label={`Name of parameter ${number}`} aria-invalid={Boolean(error)} {...input} />
        {error && (
          <div className="field-note">
            <span role="alert">{error}</span>
          </div>
        )}
      </td>
      <td>
        <SelectSetting path={["parameters", name, "type"]} options={types} label={`Type of parameter ${number}`} />
      </td>
      <td>
        <TextSetting
          path={["parameters", name, "defaultValue"]}
          spelling={isText ? plain : json}
          aria-label={`Default value of parameter ${number}`}
        />
      </td>
      <td>
        <IconButton icon={Trash2} label={`Delete parameter ${number}`} onClick={() => set(undefined)} />
      </td>
    </tr>
  );
}
