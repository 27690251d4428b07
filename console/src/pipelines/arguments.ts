// A run's parameters as text in a form. The server reads that text by type, so numbers keep their digits.
import type { Schemas } from "../api/client.ts";
import { asText, isNumber, isObject, parseJson } from "../api/json.ts";

type Parameter = Schemas["Parameter"];
export type Typed = ReadonlyMap<string, string>;

export const isText = ({ type }: Parameter) => type === "String" || type === "SecureString";

export const defaultText = (parameter: Parameter) => asText(parameter.default ?? undefined, 2);

/** What to send. A parameter left at its default is left out, since a secret default is unknown here. */
export function argumentsOf(parameters: Parameter[], typed: Typed): [Parameter, string][] {
  return parameters.flatMap((parameter): [Parameter, string][] => {
    const text = typed.get(parameter.name) ?? defaultText(parameter);
    return parameter.hasDefault && text === defaultText(parameter) ? [] : [[parameter, text]];
  });
}

const rules = {
  Int: { fits: (value: unknown) => isNumber(value) && /^-?\d+$/.test(asText(value)), advice: "Enter a whole number." },
  Float: { fits: isNumber, advice: "Enter a number, such as 2.5." },
  Bool: { fits: (value: unknown) => typeof value === "boolean", advice: "Choose true or false." },
  Array: { fits: Array.isArray, advice: 'Enter a JSON array, such as ["a", "b"].' },
  Object: { fits: isObject, advice: 'Enter a JSON object, such as {"key": "value"}.' },
};

export function problemWith({ type }: Parameter, text: string): string | undefined {
  if (type === "String" || type === "SecureString") return undefined;
  const { fits, advice } = rules[type];
  try {
    return fits(parseJson(text)) ? undefined : advice;
  } catch {
    return advice;
  }
}
