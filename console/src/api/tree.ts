// Reads and changes Azure's JSON without touching the rest of it. Keys match in any case, as they do in Azure.
import { asText, isObject, listOf, type JsonObject } from "./json.ts";

export type Path = readonly (string | number)[];

export const sameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

const keyIn = (object: JsonObject, key: string) =>
  Object.hasOwn(object, key) ? key : Object.keys(object).find((written) => sameName(written, key));

export function get(value: unknown, ...path: Path): unknown {
  return path.reduce((inner, step) => {
    if (typeof step === "number") return listOf(inner)[step];
    const key = isObject(inner) ? keyIn(inner, step) : undefined;
    return key === undefined ? undefined : (inner as JsonObject)[key];
  }, value);
}

export const textAt = (value: unknown, ...path: Path) => asText(get(value, ...path) ?? undefined);

/** A copy with what is at the path changed. Undefined removes it. */
export function update(value: unknown, [step, ...rest]: Path, change: (old: unknown) => unknown): unknown {
  if (step === undefined) return change(value);
  const inner = update(get(value, step), rest, change);
  if (typeof step === "number") return listOf(value).toSpliced(step, 1, ...(inner === undefined ? [] : [inner]));
  const object = isObject(value) ? value : {};
  const key = keyIn(object, step);
  const first = key === undefined && step === "name" ? { name: inner } : {}; // where the portal writes it
  const changed = Object.entries({ ...first, ...object, [key ?? step]: inner });
  return Object.fromEntries(changed.filter(([, member]) => member !== undefined));
}

export const startsWith = (path: Path, start: Path) =>
  start.every((step, i) => sameName(String(step), String(path[i])));

/** The server sends this in place of a secret, and puts the secret back on saving. */
export const maskPattern = /\*{10}:[0-9a-f]{16}/;

export const isMask = (value: unknown) => typeof value === "string" && maskPattern.exec(value)?.[0] === value;

const isWrapped = (value: unknown) => sameName(textAt(value, "type"), "Expression");
const isDynamic = (text: string) => text.startsWith("@") || text.includes("@{");

/** A setting's value, which may be wrapped as an expression. */
export const unwrap = (setting: unknown) => (isWrapped(setting) ? get(setting, "value") : setting);

export const contentOf = (setting: unknown) => textAt(unwrap(setting));

/** A setting with other text. It is wrapped or unwrapped only as dynamic content comes or goes. */
export function withContent(setting: unknown, text: string): unknown {
  const wrapped = isDynamic(text) === isDynamic(contentOf(setting)) ? isWrapped(setting) : isDynamic(text);
  if (!wrapped) return text;
  return isWrapped(setting) ? update(setting, ["value"], () => text) : { value: text, type: "Expression" };
}
