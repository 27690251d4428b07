import { asText, listOf } from "../api/json.ts";
import { get, textAt, type Path } from "../api/tree.ts";

export const conditions = ["Succeeded", "Failed", "Completed", "Skipped"] as const;
export type Condition = (typeof conditions)[number];

/** `to` waits until `from` has ended in this way. */
export interface Dependency {
  from: string;
  to: string;
  condition: Condition;
}

/** What the graph needs of the API's Activity. */
export interface Activity {
  name: string;
  type: string;
  inactive?: boolean;
  dependsOn: { activity: string; conditions: Condition[] }[];
  /** What a container holds. */
  bodies: { label: string; activities: Activity[] }[];
}

/** Reads activities from Azure's JSON, which may have any shape. */
export function readActivities(list: unknown): Activity[] {
  return listOf(list).map((json) => {
    return {
      name: textAt(json, "name"),
      type: textAt(json, "type"),
      inactive: get(json, "state") === "Inactive",
      dependsOn: listOf(get(json, "dependsOn")).map(readDependency),
      bodies: bodiesOf(json).map(({ label, path }) => ({ label, activities: readActivities(get(json, ...path)) })),
    };
  });
}

function readDependency(entry: unknown): Activity["dependsOn"][number] {
  const written = listOf(get(entry, "dependencyConditions")).map((condition) => asText(condition).toLowerCase());
  const found = conditions.filter((condition) => written.includes(condition.toLowerCase()));
  return { activity: textAt(entry, "activity"), conditions: found.length > 0 ? found : ["Succeeded"] };
}

/** The lists of activities that a container has or may have, and where they are in it. */
export function bodiesOf(activity: unknown): { label: string; path: Path }[] {
  const body = (label: string, ...keys: Path) => ({ label, path: ["typeProperties", ...keys] });
  switch (textAt(activity, "type").toLowerCase()) {
    case "foreach":
    case "until":
      return [body("", "activities")];
    case "ifcondition":
      return [body("if true", "ifTrueActivities"), body("if false", "ifFalseActivities")];
    case "switch":
      return listOf(get(activity, "typeProperties", "cases"))
        .map((one, i) => body(`case ${textAt(one, "value")}`, "cases", i, "activities"))
        .concat(body("default", "defaultActivities"));
    default:
      return [];
  }
}

/** The activities and all that they hold. */
export function flatten<A extends { bodies: { activities: A[] }[] }>(activities: A[]): A[] {
  return activities.flatMap((activity) => [activity, ...flatten(activity.bodies.flatMap((body) => body.activities))]);
}

export const inside = (container: Activity) => flatten([container]).slice(1);
