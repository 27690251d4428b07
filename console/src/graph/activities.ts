import { asText, dig, listOf } from "../api/json.ts";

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
    const type = asText(dig(json, "type"));
    return {
      name: asText(dig(json, "name")),
      type,
      inactive: dig(json, "state") === "Inactive",
      dependsOn: listOf(dig(json, "dependsOn")).map(readDependency),
      bodies: bodiesOf(type, dig(json, "typeProperties")).map(([label, inner]) => ({
        label,
        activities: readActivities(inner),
      })),
    };
  });
}

function readDependency(entry: unknown): Activity["dependsOn"][number] {
  const written = listOf(dig(entry, "dependencyConditions")).map((condition) => asText(condition).toLowerCase());
  const found = conditions.filter((condition) => written.includes(condition.toLowerCase()));
  return { activity: asText(dig(entry, "activity")), conditions: found.length > 0 ? found : ["Succeeded"] };
}

function bodiesOf(type: string, settings: unknown): [label: string, activities: unknown][] {
  switch (type) {
    case "ForEach":
    case "Until":
      return [["", dig(settings, "activities")]];
    case "IfCondition":
      return [
        ["if true", dig(settings, "ifTrueActivities")],
        ["if false", dig(settings, "ifFalseActivities")],
      ];
    case "Switch":
      return [
        ...listOf(dig(settings, "cases")).map((one): [string, unknown] => [
          `case ${asText(dig(one, "value"))}`,
          dig(one, "activities"),
        ]),
        ["default", dig(settings, "defaultActivities")],
      ];
    default:
      return [];
  }
}

/** The activities and all that they hold. */
export function flatten<A extends { bodies: { activities: A[] }[] }>(activities: A[]): A[] {
  return activities.flatMap((activity) => [activity, ...flatten(activity.bodies.flatMap((body) => body.activities))]);
}

export const inside = (container: Activity) => flatten([container]).slice(1);
