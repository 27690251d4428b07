import { CircleAlert, TriangleAlert } from "lucide-react";
import type { Schemas } from "../api/client.ts";
import { Button, count, Diagnostics, Notice } from "../ui/index.ts";
import type { Finding } from "./context.ts";

export const isError = (finding: Finding) => finding.severity === "error";

export function Findings({ list }: { list: Finding[] }) {
  return (
    <div className="findings" aria-live="polite">
      {list.length > 0 && <Diagnostics list={list} />}
    </div>
  );
}

export function ProblemCount({ findings, onClick }: { findings: Finding[]; onClick: () => void }) {
  const errors = findings.filter(isError).length;
  if (findings.length === 0) return null;
  return (
    <Button variant={errors > 0 ? "danger" : "ghost"} icon={errors > 0 ? CircleAlert : TriangleAlert} onClick={onClick}>
      {errors > 0 ? count(errors, "error") : count(findings.length, "warning")}
    </Button>
  );
}

/** What came of asking the databases. */
export function Validated({ verdict: { findings, validated, skipped } }: { verdict: Schemas["Verdict"] }) {
  const errors = findings.filter(isError).length;
  if (errors > 0)
    return <Notice tone="danger">Validation found {count(errors, "error")}. Nothing was executed.</Notice>;
  if (validated === 0) {
    return (
      <Notice tone="warning">
        No error was found, but no database has validated the SQL. That takes a mapped connection to a database that can
        validate, and no dynamic content outside quotes.
      </Notice>
    );
  }
  return (
    <Notice tone={findings.length > 0 ? "warning" : "success"}>
      {findings.length > 0 ? `Validation gave ${count(findings.length, "warning")}.` : "The SQL is valid."} Nothing was
      executed.
      {skipped > 0 && ` ${count(skipped, "block")} could not be put to a database.`}
    </Notice>
  );
}
