import { infiniteQueryOptions, queryOptions, useMutation } from "@tanstack/react-query";
import { api, call, queryClient, type Schemas } from "../api/client.ts";

export type Trigger = Schemas["Trigger"];
export type Firing = Schemas["Firing"];

export const triggersQuery = queryOptions({
  queryKey: ["triggers"],
  queryFn: async () => (await call(api.GET("/api/triggers"))).triggers,
  refetchInterval: 3000,
});

const aWeekOfHours = 168;

export const firingsQuery = (name: string) =>
  infiniteQueryOptions({
    queryKey: ["triggers", name],
    queryFn: ({ pageParam: cursor }) =>
      call(
        api.GET("/api/triggers/{name}/firings", { params: { path: { name }, query: { limit: aWeekOfHours, cursor } } }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.firings),
    refetchInterval: 2000,
  });

/** Sends a request that changes a trigger or one of its firings, and shows the result. */
export const useTriggerChange = (send: () => Promise<unknown>, done?: () => void) =>
  useMutation({
    mutationFn: send,
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["triggers"] }).then(done),
  });
