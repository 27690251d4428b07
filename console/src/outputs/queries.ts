import { queryOptions } from "@tanstack/react-query";
import { api, call, queryClient, type Schemas } from "../api/client.ts";
import { isConflict, refreshFactory } from "../editor/draft.ts";

export type Output = Schemas["Output"];
export type Script = Schemas["Script"];
export type ListedScript = Output["scripts"][number];

export const phases = { "before-ingest": "Run before data ingest", "after-publish": "Run after data publish" };
export const runKinds = { both: "All runs", manual: "Manual runs only", scheduled: "Scheduled runs only" };

export const outputQuery = (name: string) =>
  queryOptions({
    queryKey: ["outputs", name.toLowerCase()],
    queryFn: () => call(api.GET("/api/outputs/{name}", { params: { path: { name } } })),
    refetchInterval: ({ state }) => state.data !== undefined && 4000,
  });

/** Where a script is now, or -1 if it has been changed or removed since it was at `index`. */
export function indexNow({ scripts }: Output, script: ListedScript, index: number) {
  const same = (other?: ListedScript) => JSON.stringify(other) === JSON.stringify(script);
  return same(scripts[index]) ? index : scripts.findIndex(same);
}

/** Shows the output as a change has left it, or as someone else has. */
async function changing(name: string, change: Promise<Output>) {
  const { queryKey } = outputQuery(name);
  try {
    const output = await change;
    await queryClient.cancelQueries({ queryKey });
    queryClient.setQueryData(queryKey, output);
    refreshFactory();
  } catch (error) {
    if (isConflict(error)) await queryClient.invalidateQueries({ queryKey });
    throw error;
  }
}

/** Replaces a script, or with an index of -1 adds one. */
export function saveScript({ name, version }: Output, index: number, script: Script) {
  const body = { version, script };
  const saved =
    index < 0
      ? call(api.POST("/api/outputs/{name}/scripts", { params: { path: { name } }, body }))
      : call(api.PUT("/api/outputs/{name}/scripts/{index}", { params: { path: { name, index } }, body }));
  return changing(name, saved);
}

export const deleteScript = ({ name, version }: Output, index: number) =>
  changing(
    name,
    call(api.DELETE("/api/outputs/{name}/scripts/{index}", { params: { path: { name, index }, query: { version } } })),
  );

export const createOutput = (name: string, pipeline: string) =>
  changing(name, call(api.POST("/api/outputs/{name}", { params: { path: { name } }, body: { pipeline } })));
