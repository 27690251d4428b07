// Changes to the activities in a pipeline's properties.
import { listOf } from "../api/json.ts";
import { get, sameName, textAt, update, type Path } from "../api/tree.ts";
import { bodiesOf, type Condition, type Dependency } from "../graph/activities.ts";

export interface Placed {
  name: string;
  type: string;
  path: Path;
}

export const top: Path = ["activities"];

export const listsIn = (properties: unknown, { path }: Placed) =>
  bodiesOf(get(properties, ...path)).map((body) => ({ ...body, path: [...path, ...body.path] }));

export const activitiesIn = (properties: unknown, list: Path): Placed[] =>
  listOf(get(properties, ...list)).map((json, i) => ({
    name: textAt(json, "name"),
    type: textAt(json, "type"),
    path: [...list, i],
  }));

/** Every activity, each before those inside it. */
export const allActivities = (properties: unknown, list = top): Placed[] =>
  activitiesIn(properties, list).flatMap((one) => [
    one,
    ...listsIn(properties, one).flatMap((inner) => allActivities(properties, inner.path)),
  ]);

export const findActivity = (properties: unknown, name: string | undefined) =>
  allActivities(properties).find((one) => one.name === name);

export const isScript = (activity: Placed) => sameName(activity.type, "Script");

export function freeName(stem: string, taken: string[]) {
  for (let number = 1; ; number++) {
    if (!taken.some((name) => sameName(name, `${stem}${number}`))) return `${stem}${number}`;
  }
}

export const newBlock = { type: "Query", text: "" };

/** Adds a Script activity as the portal writes a new one. */
export function addScript(properties: unknown, list: Path) {
  const names = allActivities(properties).map((one) => one.name);
  const script = {
    name: freeName("Script", names),
    type: "Script",
    dependsOn: [],
    policy: { timeout: "0.12:00:00", retry: 0, retryIntervalInSeconds: 30, secureOutput: false, secureInput: false },
    typeProperties: { scripts: [newBlock], scriptBlockExecutionTimeout: "02:00:00" },
  };
  return update(properties, list, (old) => [...listOf(old), script]);
}

/** Removes an activity, and the links that lead from it. */
export function removeActivity(properties: unknown, { name, path }: Placed) {
  const namesIt = (need: unknown) => sameName(textAt(need, "activity"), name);
  const unlinked = activitiesIn(properties, path.slice(0, -1)).reduce(
    (result, sibling) =>
      update(result, [...sibling.path, "dependsOn"], (needs) =>
        Array.isArray(needs) ? needs.filter((need) => !namesIt(need)) : needs,
      ),
    properties,
  );
  return update(unlinked, path, () => undefined);
}

function changeConditions(properties: unknown, { from, to }: Dependency, change: (old: unknown[]) => unknown[]) {
  const waiting = findActivity(properties, to);
  if (!waiting) return properties;
  return update(properties, [...waiting.path, "dependsOn"], (needs) => {
    const i = listOf(needs).findIndex((need) => sameName(textAt(need, "activity"), from));
    if (i < 0) return [...listOf(needs), { activity: from, dependencyConditions: change([]) }];
    const written = listOf(get(needs, i, "dependencyConditions"));
    const conditions = change(written.length > 0 ? written : ["Succeeded"]);
    return conditions.length > 0
      ? update(needs, [i, "dependencyConditions"], () => conditions)
      : update(needs, [i], () => undefined);
  });
}

const is = (condition: Condition) => (written: unknown) => sameName(textAt(written), condition);

export const link = (properties: unknown, dependency: Dependency) =>
  changeConditions(properties, dependency, (old) =>
    old.some(is(dependency.condition)) ? old : [...old, dependency.condition],
  );

export const unlink = (properties: unknown, dependency: Dependency) =>
  changeConditions(properties, dependency, (old) => old.filter((written) => !is(dependency.condition)(written)));
