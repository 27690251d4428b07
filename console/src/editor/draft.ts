import { api, ApiError, call, queryClient, type Schemas } from "../api/client.ts";
import { parseJson, type JsonObject } from "../api/json.ts";
import { maskPattern } from "../api/tree.ts";

export type Draft = Schemas["Draft"];
export type Change = (properties: unknown) => unknown;

export interface DraftState {
  source: Schemas["Source"];
  draft: Draft;
  /** Earlier drafts since the last save, for undoing. */
  past: Draft[];
  /** Counts the changes to the draft. */
  revision: number;
  /** The server has the draft, and may change it. */
  waiting: boolean;
}

const inPath = (name: string) => ({ path: { name } });

export const openSource = (name: string) => call(api.GET("/api/pipelines/{name}/source", { params: inPath(name) }));

const saveSource = (name: string, version: string, draft: Draft) =>
  call(api.PUT("/api/pipelines/{name}/source", { params: inPath(name), body: { version, draft } }));

export const checkDraft = (name: string, draft: Draft, online: boolean, signal?: AbortSignal) =>
  call(api.POST("/api/pipelines/{name}/source/check", { params: inPath(name), body: { draft, online }, signal }));

const apply = (draft: Draft, change: Change): Draft => ({
  ...draft,
  properties: change(draft.properties) as JsonObject,
});

/** A server that has been restarted has other masks for the same file. */
function withMasksOf(now: Schemas["Source"], opened: Schemas["Source"], draft: Draft) {
  const masks = new RegExp(maskPattern, "g");
  const [fresh, old] = [now, opened].map(({ properties }): string[] => JSON.stringify(properties).match(masks) ?? []);
  return parseJson(JSON.stringify(draft).replace(masks, (mask) => fresh?.[old?.indexOf(mask) ?? -1] ?? mask)) as Draft;
}

/** A pipeline being edited. What is typed while the server has the draft is applied again to its answer. */
export class DraftStore {
  #state: DraftState;
  #listeners = new Set<() => void>();
  #meanwhile: Change[] = [];
  #exchanges: Promise<unknown> = Promise.resolve();
  #lastField?: string;

  constructor(source: Schemas["Source"]) {
    this.#state = { source, draft: { properties: source.properties }, past: [], revision: 0, waiting: false };
  }

  getState = () => this.#state;

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  #set(changed: Partial<DraftState>) {
    this.#state = { ...this.#state, ...changed, revision: this.#state.revision + (changed.draft ? 1 : 0) };
    this.#lastField = undefined;
    for (const listener of this.#listeners) listener();
  }

  /** Changes in a row to one field are undone together. */
  edit = (change: Change, field?: string) => {
    const { draft, past } = this.#state;
    this.#meanwhile.push(change);
    this.#set({ draft: apply(draft, change), past: field && field === this.#lastField ? past : [...past, draft] });
    this.#lastField = field;
  };

  undo = () =>
    this.#exchange(({ draft, past }) => Promise.resolve({ draft: past.at(-1) ?? draft, past: past.slice(0, -1) }));

  #exchange(ask: (state: DraftState) => Promise<Partial<DraftState> & { draft: Draft }>) {
    const done = this.#exchanges.then(async () => {
      this.#meanwhile = [];
      this.#set({ waiting: true });
      const answer = await ask(this.#state).finally(() => this.#set({ waiting: false }));
      this.#set({ ...answer, draft: this.#meanwhile.reduce(apply, answer.draft) });
    });
    this.#exchanges = done.catch(() => undefined);
    return done;
  }

  rename = (from: string, to: string) =>
    this.#exchange(async ({ source, draft, past }) => ({
      past: [...past, draft],
      draft: await call(
        api.POST("/api/pipelines/{name}/source/rename", { params: inPath(source.name), body: { draft, from, to } }),
      ),
    }));

  /** With `overwrite`, the draft replaces whatever the file has now. */
  save = (overwrite: boolean) =>
    this.#exchange(async ({ source: opened, draft }) => {
      const { name } = opened;
      const version = overwrite ? (await openSource(name)).version : opened.version;
      const source = await saveSource(name, version, draft).catch(async (refusal: unknown) => {
        if (!(refusal instanceof ApiError && refusal.status === 400)) throw refusal;
        const now = await openSource(name);
        if (now.version !== opened.version) throw refusal;
        return saveSource(name, version, withMasksOf(now, opened, draft));
      });
      refreshFactory();
      return { source, draft: { properties: source.properties }, past: [] };
    });

  reload = () =>
    this.#exchange(async ({ source: { name } }) => {
      const source = await openSource(name);
      return { source, draft: { properties: source.properties }, past: [] };
    });
}

export const isChanged = ({ source, draft }: DraftState) =>
  draft.properties !== source.properties && JSON.stringify(draft.properties) !== JSON.stringify(source.properties);

export const isConflict = (error: unknown) => error instanceof ApiError && error.code === "FileChanged";

/** Forgets what other screens know of the factory, after a file has been written. */
export function refreshFactory() {
  for (const collection of ["pipelines", "session"]) void queryClient.invalidateQueries({ queryKey: [collection] });
}
