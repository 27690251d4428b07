// Small factories for the tests and the benchmark, on an embedded database.
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../src/runs/attempts.ts";
import type { Factory, Server } from "./harness/server.ts";

export const expression = (value: string) => ({ value, type: "Expression" });

export const after = (activity: string, condition = "Succeeded") => ({
  dependsOn: [{ activity, dependencyConditions: [condition] }],
});

export const script = (name: string, text: string, parameters: object[] = []) => ({
  name,
  type: "Script",
  linkedServiceName: { referenceName: "Warehouse", type: "LinkedServiceReference" },
  typeProperties: { scripts: [{ type: "Query", text, parameters }] },
});

export const wait = (name: string, seconds: number) => ({
  name,
  type: "Wait",
  typeProperties: { waitTimeInSeconds: seconds },
});

export const forEach = (name: string, items: string, activities: object[]) => ({
  name,
  type: "ForEach",
  typeProperties: { items: expression(items), activities },
});

/** A factory with these pipelines' properties, by name. */
export function factoryOf(pipelines: Record<string, object>): Factory {
  const files = Object.entries(pipelines).map(([name, properties], i): [string, object] => [
    `pipeline/${i}.json`,
    { name, properties },
  ]);
  return {
    files: { ...Object.fromEntries(files), "pipelark.yaml": "connections: { Warehouse: 'sqlite:warehouse.db' }" },
  };
}

/** A pipeline whose run has 10,000 activity runs inside a loop. */
export const tenThousand = {
  activities: [forEach("Each", "@range(0, 5000)", [wait("First", 0), { ...wait("Second", 0), ...after("First") }])],
};

/** Starts a run through the API, and waits for its end. */
export async function finishedRun(server: Server, pipelineName: string, parameters = {}) {
  const { runId } = await server.api<{ runId: string }>("POST", "/api/runs", { pipelineName, parameters });
  for (;;) {
    const run = await server.api<Run>("GET", `/api/runs/${runId}`);
    if (run.runEnd) return run;
    await sleep(100);
  }
}
