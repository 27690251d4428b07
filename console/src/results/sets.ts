import { dig, isObject, listOf, type JsonObject } from "../api/json.ts";

export interface ResultSet {
  columns: string[];
  rows: JsonObject[];
}

/** The tables in the output of a Script or a Lookup. */
export function resultSetsOf(output: unknown): ResultSet[] {
  const lists = listOf(dig(output, "resultSets")).map((set) => listOf(dig(set, "rows")));
  if (isObject(dig(output, "firstRow"))) lists.push([dig(output, "firstRow")]);
  if (dig(output, "count") !== undefined && Array.isArray(dig(output, "value")))
    lists.push(listOf(dig(output, "value")));
  return lists.map((list) => {
    const rows = list.map((row) => (isObject(row) ? row : { value: row }));
    const columns = new Set<string>(); // rows from a JSON file need not have the same keys
    for (const row of rows) for (const key of Object.keys(row)) columns.add(key);
    return { columns: [...columns], rows };
  });
}

export const cellOf = (row: JsonObject, column: string) => (Object.hasOwn(row, column) ? row[column] : null);
