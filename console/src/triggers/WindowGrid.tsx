import type { CSSProperties } from "react";
import { Link } from "react-router";
import { to } from "../shell/addresses.ts";
import { StatusIcon, statusText, toneOf } from "../ui/index.ts";
import { spanOf } from "./parts.tsx";
import type { Firing } from "./queries.ts";
import { rowsOf } from "./rows.ts";

/** Windows as a calendar, the newest row first. Each that has a run links to it. */
export function WindowGrid({ windows }: { windows: Firing[] }) {
  return (
    <div className="trigger-section window-grid" role="group" aria-label="Grid of windows" tabIndex={0}>
      {rowsOf(windows).map(({ label, skipped, cells }) => (
        <div key={label} className="window-row">
          <span className="muted">{label}</span>
          <div style={{ "--skipped": skipped } as CSSProperties}>
            {cells.map((one) => (
              <Cell key={one.id} firing={one} />
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}

function Cell({ firing }: { firing: Firing }) {
  const { status, message, runId } = firing;
  const label = `${spanOf(firing)}: ${statusText(status)}`;
  const look = {
    className: "window-cell",
    "data-tone": toneOf(status),
    "aria-label": label,
    title: `${label}\n${message}`.trim(),
    children: <StatusIcon status={status} />,
  };
  // The table below gives keyboards the same links.
  return runId ? <Link to={to.run(runId)} tabIndex={-1} {...look} /> : <span role="img" {...look} />;
}
