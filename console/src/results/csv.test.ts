import assert from "node:assert/strict";
import { test } from "node:test";
import { ExactNumber } from "../api/json.ts";
import { toCsv } from "./csv.ts";

const cases: [unknown, string][] = [
  ["=1+1", `"'=1+1"`],
  ["+1", `"'+1"`],
  ["-1+1", `"'-1+1"`],
  ["@SUM(A1)", `"'@SUM(A1)"`],
  ["  =1", `"'  =1"`],
  ["\t=1", `"\t'=1"`],
  ["a;=1", `"a;'=1"`],
  ['say "a-b", twice', `"say ""a-b"", twice"`],
  [-5, "-5"],
  [new ExactNumber("-1.50"), "-1.50"],
  [null, ""],
  ["", `""`],
];

for (const [value, field] of cases) {
  test(`CSV writes ${JSON.stringify(value)} as ${JSON.stringify(field)}`, () => {
    assert.equal(toCsv({ columns: ["=a"], rows: [{ "=a": value }] }), `"'=a"\r\n${field}\r\n`);
  });
}
