// JSON as the API means it. JSON.parse alone would round long numbers, and put
// a column named "2024" before the others.

const Exact = JSON as JSON & { rawJSON(text: string): unknown };

/** A number that a double would print differently. JSON.stringify writes its digits. */
export class ExactNumber {
  readonly digits: string;
  constructor(digits: string) {
    this.digits = digits;
  }
  toString() {
    return this.digits;
  }
  toJSON() {
    return Exact.rawJSON(this.digits);
  }
}

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

export const isNumber = (value: unknown) => typeof value === "number" || value instanceof ExactNumber;

const mayNeedCare = /(?:^|[:,[])\s*(?:-0|-?\d{16,}|-?\d+[.eE][\d.eE+-]*)\s*(?:[,\]}]|$)|"\d+"\s*:/;
const stringOrKey = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g;

export function parseJson(text: string): unknown {
  const plain: unknown = JSON.parse(text); // its errors point into the text as it was written
  if (!mayNeedCare.test(text)) return plain;
  // A prefix keeps every key from looking like an array index, and so in its place.
  const prefixed = text.replace(stringOrKey, (match, colon) => (colon ? `"_${match.slice(1)}` : match));
  return JSON.parse(prefixed, (_key, value: unknown, context?: { source?: string }) => {
    if (typeof value === "number" && context?.source && context.source !== String(value)) {
      return new ExactNumber(context.source);
    }
    return isObject(value) ? inOrder(Object.entries(value).map(([key, member]) => [key.slice(1), member])) : value;
  });
}

function inOrder(entries: [string, unknown][]): JsonObject {
  const object = Object.fromEntries(entries);
  const keys = entries.map(([key]) => key);
  if (Object.keys(object).every((key, i) => key === keys[i])) return object;
  return new Proxy(object, {
    ownKeys: (target) => [
      ...new Set([...keys.filter((key) => Object.hasOwn(target, key)), ...Reflect.ownKeys(target)]),
    ],
  });
}

/** A value as one would read it: a string as it is, and anything else as JSON. */
export function asText(value: unknown, indent = 0): string {
  if (value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value, null, indent);
}

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
