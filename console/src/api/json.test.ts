import assert from "node:assert/strict";
import { test } from "node:test";
import { parseJson } from "./json.ts";

for (const [name, text] of Object.entries({
  "a long integer": "[9007199254740993,-12345678901234567890]",
  "a number on its own": "0.10000000000000000001",
  "trailing zeros, exponents and negative zero": '{"a":1.50,"b":1e400,"c":-0,"d":2.5}',
  "keys that look like indexes": '{"name":"a","2024":1,"7":{"2":2,"1":1}}',
  "a key named like the prototype": '{"__proto__":{"a":1.0},"_b":""}',
  "strings that look like keys and numbers": String.raw`{"a\":":"\"1\": [1.0]","b":"\\","1":1.0}`,
})) {
  test(`JSON keeps ${name}`, () => assert.equal(JSON.stringify(parseJson(text)), text));
}

test("numbers that a double holds stay numbers", () => {
  assert.deepEqual(parseJson('{"a": 2.5, "b": [3]}'), { a: 2.5, b: [3] });
});
