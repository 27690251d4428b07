import { asText, type JsonObject } from "../api/json.ts";

/** A value as text, of at most `limit` characters. Null looks unlike the string "null". */
export function Value({ value, limit = 20_000 }: { value: unknown; limit?: number }) {
  if (value === null || value === undefined) return <i className="muted">null</i>;
  const text = asText(value);
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

/** Names and their values. It shows nothing if there are none. */
export function Values({ title, values }: { title: string; values: JsonObject }) {
  const entries = Object.entries(values);
  if (entries.length === 0) return null;
  return (
    <table className="table small" aria-label={title}>
      <thead>
        <tr>
          <th style={{ width: "32%" }}>{title}</th>
          <th>Value</th>
        </tr>
      </thead>
      <tbody>
        {entries.map(([name, value]) => (
          <tr key={name}>
            <td>{name}</td>
            <td className="mono">
              <Value value={value} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
