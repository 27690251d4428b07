/** Such as "1 row" or "5,000 rows". */
export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Whether every word of a search is somewhere in the texts, in any case. */
export function matches(search: string, ...texts: (string | undefined)[]) {
  const all = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}
