// How settings read in a text box, and what typed text means.
import { ExactNumber, isNumber, parseJson } from "../api/json.ts";
import { contentOf, withContent } from "../api/tree.ts";

export interface Spelling {
  show: (value: unknown) => string;
  /** Undefined removes the setting. */
  read: (text: string, old: unknown) => unknown;
}

const jsonNumber = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** A number stays one, with all of its digits. */
export const content: Spelling = {
  show: contentOf,
  read: (text, old) => (isNumber(old) && jsonNumber.test(text) ? new ExactNumber(text) : withContent(old, text)),
};

const optional = (read: Spelling["read"], show = contentOf): Spelling => ({
  show,
  read: (text, old) => (text === "" ? undefined : read(text, old)),
});

export const optionalContent = optional(content.read);

/** Text that is never an expression, though it may start with @. */
export const plain = optional((text) => text);

export const wholeNumber = optional((text, old) =>
  jsonNumber.test(text) ? new ExactNumber(text) : withContent(old, text),
);

/** Text that is not JSON yet is kept as a string, which the check then reports. */
export const json = optional((text) => {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
});

const twoDigits = (number: number) => String(Math.floor(number)).padStart(2, "0");

/** A time span as minutes. Anything else, such as 00:00:30 or an expression, is shown as it is. */
export const minutes = optional(
  (text, old) => {
    if (!/^\d{1,7}$/.test(text)) return withContent(old, text);
    const [all, days] = [Number(text), Math.floor(Number(text) / 1440)];
    return withContent(old, `${days > 0 ? `${days}.` : ""}${twoDigits((all / 60) % 24)}:${twoDigits(all % 60)}:00`);
  },
  (value) => {
    const span = /^(?:(\d+)\.)?([01]\d|2[0-3]):(\d\d):00$/.exec(contentOf(value));
    return span ? String(Number(span[1] ?? 0) * 1440 + Number(span[2]) * 60 + Number(span[3])) : contentOf(value);
  },
);
