import { infiniteQueryOptions, queryOptions, useMutation } from "@tanstack/react-query";
import { useNavigate, type LoaderFunctionArgs } from "react-router";
import { api, call, queryClient, type Schemas } from "../api/client.ts";
import { getToken } from "../api/token.ts";
import { to } from "../shell/addresses.ts";
import { isUnfinished, type Attempt, type Run } from "./attempts.ts";

export interface RunFilters {
  pipeline?: string;
  status?: Schemas["Status"];
  trigger?: string;
  parent?: string;
  /** How many hours back to look. */
  hours?: number;
}

export const runsQuery = ({ hours, status, ...filters }: RunFilters) =>
  infiniteQueryOptions({
    queryKey: ["runs", { hours, status, ...filters }],
    queryFn: ({ pageParam: cursor }) => {
      const after = hours ? new Date(Date.now() - hours * 3_600_000).toISOString() : undefined;
      return call(
        api.GET("/api/runs", { params: { query: { ...filters, status: status && [status], after, cursor } } }),
      );
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.runs),
    refetchInterval: 3000,
  });

const versions = new WeakMap<Run, string | null>();

export const runQuery = (id: string) =>
  queryOptions({
    queryKey: ["runs", id],
    queryFn: async ({ queryKey }): Promise<Run> => {
      const known = queryClient.getQueryData<Run>(queryKey);
      const header = { "If-None-Match": (known && versions.get(known)) ?? undefined };
      const reply = api.GET("/api/runs/{id}", { params: { path: { id }, header } });
      const { response } = await reply;
      if (known && response.status === 304) return known;
      const run = await call(reply);
      versions.set(run, response.headers.get("ETag"));
      return run;
    },
    structuralSharing: false, // a reply that is not a 304 has changed
    refetchInterval: ({ state: { data } }) =>
      data !== undefined && isUnfinished(data.status) && (data.attempts.length > 2000 ? 2000 : 500),
  });

export const definitionQuery = (id: string) =>
  queryOptions({
    queryKey: ["runs", id, "definition"],
    queryFn: async () => (await call(api.GET("/api/runs/{id}/definition", { params: { path: { id } } }))).activities,
    staleTime: "static",
  });

/** Asks for a run while its page's code is still loading. */
export function preloadRun({ params: { id = "" } }: LoaderFunctionArgs) {
  if (getToken() !== null && !queryClient.getQueryState(runQuery(id).queryKey)) {
    // The page shows their errors.
    void Promise.allSettled([queryClient.query(runQuery(id)), queryClient.query(definitionQuery(id))]);
  }
  return null;
}

/** An attempt's record changes only when its status does. */
export const recordQuery = (id: string, { activityRunId, status }: Attempt) =>
  queryOptions({
    queryKey: ["runs", id, activityRunId, status],
    queryFn: () =>
      call(api.GET("/api/runs/{id}/activities/{activityRunId}", { params: { path: { id, activityRunId } } })),
    staleTime: "static",
    gcTime: 30_000, // an output can be hundreds of megabytes
  });

/** Sends a request that starts a run, and goes to that run. */
export function useStartRun(send: () => Parameters<typeof call<{ runId: string }>>[0]) {
  const navigate = useNavigate();
  return useMutation({ mutationFn: () => call(send()), onSuccess: ({ runId }) => navigate(to.run(runId)) });
}
