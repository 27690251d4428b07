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
  editor: (name: string) => `/pipelines/${part(name)}/edit`,
  output: (name: string) => `/outputs/${part(name)}`,
  runs: (filters?: Record<string, string>) => withQuery("/runs", filters),
  run: (id: string) => `/runs/${part(id)}`,
  triggers: "/triggers",
  trigger: (name: string) => `/triggers/${part(name)}`,
};
