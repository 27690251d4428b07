import { queryOptions, useSuspenseQuery } from "@tanstack/react-query";
import { api, call } from "./client.ts";

export const sessionQuery = queryOptions({
  queryKey: ["session"],
  queryFn: () => call(api.GET("/api/session")),
  staleTime: 5000,
});

/** The factory, and what the token allows: `canRun` and `canEdit`. The shell has loaded it before any page shows. */
export const useSession = () => useSuspenseQuery(sessionQuery).data;
