interface Window {
  time: string;
  until?: string;
}

const hour = 3_600_000;
const day = 24 * hour;

/** What a row stands for, by how long its windows are: how many parts of a date name it, and how it is written. */
function scaleOf(length: number): [parts: number, Intl.DateTimeFormatOptions] {
  if (length < hour / 2) return [4, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" }];
  if (length < day) return [3, { dateStyle: "medium" }];
  if (length < 7 * day) return [2, { year: "numeric", month: "long" }];
  return [1, { year: "numeric" }];
}

/** Lays windows, the newest first, out in rows of an hour, a day, a month or a year of the reader's time. */
export function rowsOf<W extends Window>(windows: W[]) {
  const length = Date.parse(windows[0]?.until ?? "") - Date.parse(windows[0]?.time ?? "");
  const [parts, style] = scaleOf(length);
  const format = new Intl.DateTimeFormat(undefined, style);
  function rowStart({ time }: Window) {
    const at = new Date(time);
    const all = [at.getFullYear(), at.getMonth(), at.getDate(), at.getHours()];
    const [year = 0, month = 0, date = 1, hours = 0] = all.slice(0, parts);
    return new Date(year, month, date, hours).getTime();
  }
  return [...Map.groupBy(windows, rowStart)].map(([start, cells]) => ({
    label: format.format(start),
    /** The empty places before the first, which keep the columns in line. Months differ in length, hence the slack. */
    skipped: Math.floor((Date.parse(cells.at(-1)?.time ?? "") - start) / length + (parts === 1 ? 0.5 : 0.05)),
    cells: cells.toReversed(),
  }));
}
