import { createContext, use } from "react";
import type { Schemas } from "../api/client.ts";
import { listOf } from "../api/json.ts";
import { get, startsWith, update, type Path } from "../api/tree.ts";
import type { DraftStore } from "./draft.ts";

export type Finding = Schemas["Finding"];
export type ActivityTab = "general" | "settings" | "dependencies";

export interface Editing {
  store: DraftStore;
  properties: unknown;
  fabric: boolean;
  findings: Finding[];
  /** What the findings are about. It lags behind while the user types. */
  checked: unknown;
  select: (activity: Path | undefined, tab?: ActivityTab) => void;
}

export const EditingContext = createContext<Editing | null>(null);

export function useEditing() {
  const editing = use(EditingContext);
  if (!editing) throw new Error("This belongs inside the editor.");
  return editing;
}

/** One value in the draft, with the findings at or below it. */
export function useSetting(path: Path) {
  const { store, properties, findings } = useEditing();
  const found = findings.filter((finding) => startsWith(finding.path, path));
  const change = (to: (old: unknown) => unknown, field?: string) => store.edit((all) => update(all, path, to), field);
  return {
    value: get(properties, ...path),
    findings: found,
    error: found.find((finding) => finding.severity === "error")?.message,
    change,
    set: (value: unknown) => change(() => value),
    type: (to: (old: unknown) => unknown) => change(to, path.join("/")),
    append: (element: unknown) => change((old) => [...listOf(old), element]),
  };
}
