import { queryOptions } from "@tanstack/react-query";
import { api, call } from "../api/client.ts";

export const pipelinesQuery = queryOptions({
  queryKey: ["pipelines"],
  queryFn: async () => (await call(api.GET("/api/pipelines"))).pipelines,
  refetchInterval: 4000,
});

export const pipelineQuery = (name: string) =>
  queryOptions({
    queryKey: ["pipelines", name],
    queryFn: () => call(api.GET("/api/pipelines/{name}", { params: { path: { name } } })),
    refetchInterval: ({ state }) => state.data !== undefined && 4000,
  });
