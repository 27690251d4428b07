import { asText, dig, isObject, listOf } from "../api/json.ts";

export interface Statement {
  title: string;
  text: string;
  parameters: { name: string; type: string; direction: string; value: unknown }[];
}

const unwrap = (value: unknown) => (dig(value, "type") === "Expression" ? dig(value, "value") : value);

/** A setting as text, whether it is a plain value or an expression. */
export const written = (value: unknown) => asText(unwrap(value) ?? undefined);

/** The SQL in an activity's settings, as they are written or as a run evaluated them. */
export function statementsOf(settings: unknown): Statement[] {
  const [source, sink] = [dig(settings, "source"), dig(settings, "sink")];
  const query = ["sqlReaderQuery", "oracleReaderQuery", "query"].map((key) => written(dig(source, key))).find(Boolean);
  return [
    ...listOf(dig(settings, "scripts")).map(block),
    procedure("Stored procedure", settings, "storedProcedureName"),
    { title: "Source query", text: query ?? "", parameters: [] },
    procedure("Source procedure", source, "sqlReaderStoredProcedureName"),
    { title: "Pre-copy script", text: written(dig(sink, "preCopyScript")), parameters: [] },
    procedure("Sink procedure", sink, "sqlWriterStoredProcedureName"),
  ].filter(({ text }) => text !== "");
}

function block(json: unknown, i: number): Statement {
  return {
    title: [`Block ${i + 1}`, written(dig(json, "type"))].filter(Boolean).join(" · "),
    text: written(dig(json, "text")),
    parameters: listOf(dig(json, "parameters")).map((one, position) =>
      parameter(written(dig(one, "name")) || `$${position + 1}`, one),
    ),
  };
}

function procedure(title: string, settings: unknown, key: string): Statement {
  const given = dig(settings, "storedProcedureParameters");
  const parameters = Object.entries(isObject(given) ? given : {}).map(([name, one]) => parameter(name, one));
  return { title, text: written(dig(settings, key)), parameters };
}

function parameter(name: string, json: unknown) {
  const [type, direction] = [written(dig(json, "type")) || "String", written(dig(json, "direction")) || "Input"];
  return { name, type, direction, value: unwrap(dig(json, "value")) };
}
