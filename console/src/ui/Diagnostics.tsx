import { CircleAlert, TriangleAlert } from "lucide-react";
import { ApiError, type Schemas } from "../api/client.ts";
import { listOf } from "../api/json.ts";
import { get } from "../api/tree.ts";
import { TextView } from "./Code.tsx";
import { messageOf, Notice } from "./States.tsx";
import "./Diagnostics.css";

type Diagnostic = Schemas["Diagnostic"];

/** Findings of `pipelark check`, each with its place and what to do about it. */
export function Diagnostics({ list }: { list: Diagnostic[] }) {
  return (
    <ul className="diagnostics">
      {list.map((found, i) => (
        <li key={i} data-tone={found.severity === "error" ? "danger" : "warning"}>
          {found.severity === "error" ? (
            <CircleAlert role="img" aria-label="Error" />
          ) : (
            <TriangleAlert role="img" aria-label="Warning" />
          )}
          <div className="grow">
            <p>{found.message}</p>
            {found.hint && <p className="muted">{found.hint}</p>}
            <p className="muted mono">
              {[[found.file, found.line].filter(Boolean).join(":"), found.in].filter(Boolean).join("  ·  ")}
            </p>
            {found.fix && <TextView text={found.fix} label="lines for pipelark.yaml" />}
          </div>
        </li>
      ))}
    </ul>
  );
}

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

/** Why an action was refused, with the server's findings. It shows nothing without an error. */
export function Refusal({ error }: { error: unknown }) {
  if (!error) return null;
  const details = listOf(error instanceof ApiError ? get(error.body, "error", "details") : []) as Diagnostic[];
  return (
    <div ref={bringIntoView}>
      {details.length === 0 ? (
        <Notice tone="danger">{messageOf(error)}</Notice>
      ) : (
        <div role="alert" className="card padded">
          <Diagnostics list={details} />
        </div>
      )}
    </div>
  );
}
