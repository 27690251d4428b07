// The typed client of the documented API:
//
//   const run = await call(api.GET("/api/runs/{id}", { params: { path: { id } } }));
import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { parseJson } from "./json.ts";
import { textAt } from "./tree.ts";
import type { components, paths } from "./schema.d.ts";
import { getToken } from "./token.ts";

export type Schemas = components["schemas"];

/** A call that failed. Its status is 0 if the server did not answer. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;
  readonly body: unknown;
  constructor(status: number, body: unknown) {
    super(textAt(body, "error", "message") || `The server answered with status ${status}.`);
    this.status = status;
    this.code = textAt(body, "error", "code");
    this.body = body;
  }
}

async function send(request: Request): Promise<Response> {
  if (!request.headers.has("Authorization")) request.headers.set("Authorization", `Bearer ${getToken() ?? ""}`);
  const response = await fetch(request).catch((cause: unknown) => {
    if (request.signal.aborted) throw cause;
    throw new ApiError(0, { error: { message: "Pipelark does not answer. Is pipelark serve still running?" } });
  });
  if (!response.ok || !response.headers.get("Content-Type")?.includes("json")) return response;
  // openapi-fetch calls json() only on a reply that states its length.
  const text = await response.text();
  const reply = new Response(null, { status: response.status, headers: response.headers });
  reply.headers.set("Content-Length", String(text.length));
  reply.json = () => Promise.resolve(parseJson(text));
  return reply;
}

export const api = createClient<paths>({ baseUrl: location.origin, fetch: send });

/** Gives a call's data, or throws an ApiError. */
export async function call<T>(pending: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await pending;
  if (response.status === 401) void queryClient.invalidateQueries({ queryKey: ["session"] }, { cancelRefetch: false });
  if (!response.ok) throw new ApiError(response.status, error);
  return data as T;
}

// Query keys start with the collection: ["pipelines", name], ["runs", id], ["triggers"].
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always" }, // loopback answers without a network
    mutations: { networkMode: "always" },
  },
});
