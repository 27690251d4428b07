import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import "./Page.css";

interface PageProps {
  title: string;
  /** The pages above this one. */
  crumbs?: { label: string; to: string }[];
  /** Goes beside the title. */
  badge?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A screen: its header, and below it a column that fills the window. */
export function Page({ title, crumbs = [], badge, actions, children }: PageProps) {
  return (
    <>
      <title>{`${title} · Pipelark`}</title>
      <div className="page-header">
        <div className="row grow">
          {crumbs.map(({ label, to }) => (
            <span key={to} className="crumb">
              <Link to={to} className="truncate">
                {label}
              </Link>
              <ChevronRight />
            </span>
          ))}
          <h1 className="truncate">{title}</h1>
          {badge}
        </div>
        {actions && <div className="row wrap">{actions}</div>}
      </div>
      <div className="page-body">{children}</div>
    </>
  );
}

/** A row of filters or tools across a page. */
export function Toolbar({ children }: { children: ReactNode }) {
  return <div className="toolbar">{children}</div>;
}

/** Labelled values. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value === 0 || Boolean(value))
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
