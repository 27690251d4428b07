import { asText, isNumber } from "../api/json.ts";
import { cellOf, type ResultSet } from "./sets.ts";

// Where a spreadsheet may see a formula start: at the start of a cell, and
// after a semicolon, tab or line break, at which some locales split the line.
const formulaStart = /(^|[;\t\r\n])(?=[ "\u00a0\ufeff]*[=+\-@＝＋－＠])/g;

function field(value: unknown): string {
  if (value === null) return "";
  if (isNumber(value) || typeof value === "boolean") return asText(value);
  return `"${asText(value).replace(formulaStart, "$1'").replaceAll('"', '""')}"`;
}

/** RFC 4180, with an apostrophe before any text that a spreadsheet would run. Null is an empty field without quotes. */
export function toCsv({ columns, rows }: ResultSet): string {
  const lines = [columns, ...rows.map((row) => columns.map((column) => cellOf(row, column)))];
  return lines.map((line) => `${line.map(field).join(",")}\r\n`).join("");
}
