import { isObject, listOf } from "../api/json.ts";
import { contentOf, get, unwrap } from "../api/tree.ts";

export interface Statement {
  title: string;
  text: string;
  parameters: { name: string; type: string; direction: string; value: unknown }[];
}

/** The SQL in an activity's settings, as they are written or as a run evaluated them. */
export function statementsOf(settings: unknown): Statement[] {
  const [source, sink] = [get(settings, "source"), get(settings, "sink")];
  const query = ["sqlReaderQuery", "oracleReaderQuery", "query"]
    .map((key) => contentOf(get(source, key)))
    .find(Boolean);
  return [
    ...listOf(get(settings, "scripts")).map(block),
    procedure("Stored procedure", settings, "storedProcedureName"),
    { title: "Source query", text: query ?? "", parameters: [] },
    procedure("Source procedure", source, "sqlReaderStoredProcedureName"),
    { title: "Pre-copy script", text: contentOf(get(sink, "preCopyScript")), parameters: [] },
    procedure("Sink procedure", sink, "sqlWriterStoredProcedureName"),
  ].filter(({ text }) => text !== "");
}

function block(json: unknown, i: number): Statement {
  return {
    title: [`Block ${i + 1}`, contentOf(get(json, "type"))].filter(Boolean).join(" · "),
    text: contentOf(get(json, "text")),
    parameters: listOf(get(json, "parameters")).map((one, position) =>
      parameter(contentOf(get(one, "name")) || `$${position + 1}`, one),
    ),
  };
}

function procedure(title: string, settings: unknown, key: string): Statement {
  const given = get(settings, "storedProcedureParameters");
  const parameters = Object.entries(isObject(given) ? given : {}).map(([name, one]) => parameter(name, one));
  return { title, text: contentOf(get(settings, key)), parameters };
}

function parameter(name: string, json: unknown) {
  const [type, direction] = [contentOf(get(json, "type")) || "String", contentOf(get(json, "direction")) || "Input"];
  return { name, type, direction, value: unwrap(get(json, "value")) };
}
