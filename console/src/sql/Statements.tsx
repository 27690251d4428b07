import { SqlView, Value } from "../ui/index.ts";
import type { Statement } from "./extract.ts";

export function Statements({ statements }: { statements: Statement[] }) {
  return statements.map(({ title, text, parameters }) => (
    <div key={title} className="stack tight">
      <h3 className="muted">{title}</h3>
      <SqlView text={text} label={`SQL of ${title}`} />
      {parameters.length > 0 && (
        <table className="table small" aria-label={`Parameters of ${title}`}>
          <thead>
            <tr>
              <th>Parameter</th>
              <th>Type</th>
              <th>Direction</th>
              <th style={{ width: "42%" }}>Value</th>
            </tr>
          </thead>
          <tbody>
            {parameters.map(({ name, type, direction, value }, i) => (
              <tr key={i}>
                <td>{name}</td>
                <td>{type}</td>
                <td>{direction}</td>
                <td className="mono">
                  <Value value={value} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  ));
}
