import { isObject, listOf, type JsonObject } from "../api/json.ts";
import { get } from "../api/tree.ts";

export interface ResultSet {
  columns: string[];
  rows: JsonObject[];
}

/** The tables in the output of a Script or a Lookup. */
export function resultSetsOf(output: unknown): ResultSet[] {
  const lists = listOf(get(output, "resultSets")).map((set) => listOf(get(set, "rows")));
  if (isObject(get(output, "firstRow"))) lists.push([get(output, "firstRow")]);
  if (get(output, "count") !== undefined && Array.isArray(get(output, "value")))
    lists.push(listOf(get(output, "value")));
  return lists.map((list) => {
    const rows = list.map((row) => (isObject(row) ? row : { value: row }));
    const columns = new Set<string>(); // rows from a JSON file need not have the same keys
    for (const row of rows) for (const key of Object.keys(row)) columns.add(key);
    return { columns: [...columns], rows };
  });
}

export const cellOf = (row: JsonObject, column: string) => (Object.hasOwn(row, column) ? row[column] : null);
