// What the screens work out from a run's flat list of attempts.
import type { components } from "../api/schema.d.ts";

export type Run = components["schemas"]["Run"];
export type Attempt = components["schemas"]["Attempt"];

export const isUnfinished = (status: string) => status === "Queued" || status === "InProgress";
export const hasFailed = (status: string) => status === "Failed" || status === "TimedOut";

/** How it ended, in this run or in the one that a rerun took it from. */
export const outcomeOf = (attempt: Attempt) => attempt.reused ?? attempt.status;

export const elapsed = (start: string, end: string | undefined, now: number) =>
  (end ? Date.parse(end) : now) - Date.parse(start);

/** The last try of each iteration. */
export const lastTries = (attempts: Attempt[]) => [...new Map(attempts.map((one) => [one.path, one])).values()];

/** The attempt that best stands for several: one under way, else a failure, else the latest that did something. */
export function mostTelling(attempts: Attempt[]): Attempt | undefined {
  const last = lastTries(attempts);
  return (
    last.find(({ status }) => isUnfinished(status)) ??
    last.find((one) => hasFailed(outcomeOf(one))) ??
    last.find(({ status }) => status === "Cancelled" || status === "Interrupted") ??
    last.findLast((one) => outcomeOf(one) !== "Skipped") ??
    last.at(-1)
  );
}

/** The innermost failure that a run's message quotes, since an earlier one may have been handled. Else the first. */
export function mainFailure(attempts: Attempt[], message = ""): Attempt | undefined {
  const failed = lastTries(attempts).filter(({ status }) => hasFailed(status));
  const containers = new Set(failed.map((one) => placeOf(one).container));
  const innermost = failed.filter(({ path }) => !containers.has(path));
  return innermost.find(({ error }) => error && message.includes(error.message)) ?? innermost[0];
}

/** For Each[2]/Get, the container is Each and the round is 2. */
export function placeOf({ path, activityName }: Attempt): { container: string; round?: number } {
  const scope = path.slice(0, Math.max(0, path.length - activityName.length - 1));
  const [, loop, round] = /^(.*)\[(\d+)\]$/s.exec(scope) ?? [];
  return loop === undefined ? { container: scope } : { container: loop, round: Number(round) };
}

export interface Line {
  attempt: Attempt;
  depth: number;
  round?: number;
  hasInside: boolean;
}

/** Puts what each container holds below it, round by round, unless the container is closed. */
export function outline(attempts: Attempt[], closed: ReadonlySet<string>): Line[] {
  const paths = new Set(attempts.map(({ path }) => path));
  const placed = attempts.map((attempt) => ({ attempt, ...placeOf(attempt) }));
  const contents = Map.groupBy(placed, ({ container }) => (paths.has(container) ? container : ""));
  const lines: Line[] = [];
  function list(container: string, depth: number) {
    const held = contents.get(container) ?? [];
    contents.delete(container);
    for (const { attempt, round } of held.sort((a, b) => (a.round ?? 0) - (b.round ?? 0))) {
      lines.push({ attempt, depth, round, hasInside: contents.has(attempt.path) });
      if (!closed.has(attempt.path)) list(attempt.path, depth + 1);
    }
  }
  list("", 0);
  return lines;
}
