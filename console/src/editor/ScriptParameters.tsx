import { ArrowUp, Plus, Trash2 } from "lucide-react";
import { listOf } from "../api/json.ts";
import { sameName, textAt, withContent, type Path } from "../api/tree.ts";
import { Button, IconButton } from "../ui/index.ts";
import { useSetting } from "./context.ts";
import { GridHead, SelectSetting, TextSetting } from "./controls.tsx";
import { DynamicContent } from "./DynamicContent.tsx";
import { content, plain, wholeNumber } from "./spelling.ts";

const types = "String Boolean Int16 Int32 Int64 Single Double Decimal DateTime DateTimeOffset Timespan Guid".split(" ");
const columns = ["Index", "Name", "Type", "Value", "Treat as null", "Direction", "Size"];

/** The grid of a block's parameters. */
export function ScriptParameters({ block }: { block: Path }) {
  const path = [...block, "parameters"];

  const { value: list, append } = useSetting(path);
  if (list !== undefined && list !== null && !Array.isArray(list)) {
    return <p className="muted">The parameters are given by an expression, and are kept as they are.</p>;
  }
  const parameter = { type: "String", value: "", direction: "Input" };
  return (
    <>
      {listOf(list).length > 0 && (
        <table className="grid script-parameters" aria-label="Script parameters">
          <GridHead titles={columns} />
          <tbody>
            {listOf(list).map((_, i) => (
              <Row key={i} list={path} index={i} />
            ))}
          </tbody>
        </table>
      )}
      <div className="row">
        <Button icon={Plus} onClick={() => append(parameter)}>
          New parameter
        </Button>
        {listOf(list).length > 0 && <span className="muted">Leave the names blank to bind by index.</span>}
      </div>
    </>
  );
}

function Row({ list, index }: { list: Path; index: number }) {
  const at = (key: string) => [...list, index, key];
  const of = (what: string) => `${what} of parameter ${index + 1}`;
  const all = useSetting(list);
  const row = useSetting([...list, index]);
  const given = useSetting(at("value"));
  const isNull = given.value === null || given.value === undefined;
  const direction = textAt(row.value, "direction") || "Input";
  const sized = !sameName(direction, "Input") || textAt(row.value, "size") !== "";
  const moveUp = () =>
    all.change((old) => listOf(old).toSpliced(index - 1, 2, listOf(old)[index], listOf(old)[index - 1]));
  return (
    <tr>
      <td>{index + 1}</td>
      <td>
        <TextSetting path={at("name")} spelling={plain} aria-label={of("Name")} />
      </td>
      <td>
        <SelectSetting path={at("type")} options={types} label={of("Type")} />
      </td>
      <td>
        <div className="row">
          <TextSetting
            path={at("value")}
            spelling={content}
            aria-label={of("Value")}
            disabled={isNull}
            placeholder={isNull ? "null" : undefined}
          />
          <DynamicContent
            path={list}
            label={`Add dynamic content to parameter ${index + 1}`}
            onPick={(expression) => given.change((old) => withContent(old, `@${expression}`))}
          />
        </div>
      </td>
      <td>
        <label className="choice">
          <input
            type="checkbox"
            aria-label={`Treat parameter ${index + 1} as null`}
            checked={isNull}
            onChange={() => given.set(isNull ? "" : null)}
          />
        </label>
      </td>
      <td>
        <SelectSetting path={at("direction")} options={["Input", "Output", "InputOutput"]} label={of("Direction")} />
      </td>
      <td>
        <TextSetting
          path={at("size")}
          spelling={wholeNumber}
          aria-label={of("Size")}
          inputMode="numeric"
          disabled={!sized}
        />
      </td>
      <td>
        <IconButton icon={ArrowUp} label={`Move parameter ${index + 1} up`} disabled={index === 0} onClick={moveUp} />
        <IconButton icon={Trash2} label={`Delete parameter ${index + 1}`} onClick={() => row.set(undefined)} />
      </td>
    </tr>
  );
}
