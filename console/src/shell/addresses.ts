import { useLocation } from "react-router";

const part = encodeURIComponent;

function withQuery(path: string, query: Record<string, string> = {}) {
  const text = new URLSearchParams(query).toString();
  return text ? `${path}?${text}` : path;
}

/** The address of each screen. */
export const to = {
  pipelines: "/pipelines",
  newPipeline: "/new-pipeline",
  pipeline: (name: string, query?: { activity: string }) => withQuery(`/pipelines/${part(name)}`, query),
  editor: (name: string, activity?: string) => withQuery(`/pipelines/${part(name)}/edit`, activity ? { activity } : {}),
  output: (name: string) => `/outputs/${part(name)}`,
  runs: (filters?: Record<string, string>) => withQuery("/runs", filters),
  run: (id: string) => `/runs/${part(id)}`,
  triggers: "/triggers",
  trigger: (name: string) => `/triggers/${part(name)}`,
};

/** The name in the address. The router's own parameter would turn a name's "%2F" into a slash. */
export function useNameInAddress() {
  const written = useLocation().pathname.split("/")[2] ?? "";
  try {
    return decodeURIComponent(written);
  } catch {
    return written; // typed by hand, with a bare %
  }
}
