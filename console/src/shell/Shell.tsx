import { useQuery } from "@tanstack/react-query";
import { Activity, Eye, Factory, LogOut, SunMoon, Workflow, Zap } from "lucide-react";
import { useEffect } from "react";
import { Link, Outlet, useLocation } from "react-router";
import { ApiError } from "../api/client.ts";
import { sessionQuery, useSession } from "../api/session.ts";
import { setToken, useToken } from "../api/token.ts";
import { Diagnostics, IconButton, Loaded, Notice } from "../ui/index.ts";
import { to } from "./addresses.ts";
import logo from "./logo.svg";
import { SignIn } from "./SignIn.tsx";
import { toggleTheme } from "./theme.ts";
import "./Shell.css";

const sections = [
  { label: "Pipelines", icon: Workflow, to: to.pipelines, holds: /^\/(pipelines|new-pipeline|outputs)/ },
  { label: "Monitor", icon: Activity, to: to.runs(), holds: /^\/runs/ },
  { label: "Triggers", icon: Zap, to: to.triggers, holds: /^\/triggers/ },
];

const isRefusal = (error: unknown) => error instanceof ApiError && error.status === 401;

export function Shell() {
  const token = useToken();
  const session = useQuery({
    ...sessionQuery,
    enabled: token !== null,
    refetchInterval: ({ state }) => !isRefusal(state.error) && 5000,
  });
  const refused = token === null || isRefusal(session.error);
  const form = refused && <SignIn expired={token !== null} />;
  if (refused && !session.data) return form;

  // The page stays behind the form, so that a restart of the server loses no typing.
  return (
    <>
      {form}
      <Loaded query={session}>{() => <Frame hidden={refused} trouble={session.error?.message} />}</Loaded>
    </>
  );
}

function Frame({ hidden, trouble }: { hidden: boolean; trouble?: string }) {
  const { factory, version, canRun, problems } = useSession();
  const { pathname } = useLocation();
  useEffect(() => {
    addEventListener("keydown", focusSearch);
    return () => removeEventListener("keydown", focusSearch);
  }, []);

  return (
    <div className="shell" hidden={hidden}>
      <header className="top-bar">
        <button
          type="button"
          className="skip"
          onClick={() => document.querySelector<HTMLElement>(".shell main")?.focus()}
        >
          Skip to the page
        </button>
        <Link to={to.pipelines} className="brand" title={`Pipelark ${version}`}>
          <img src={logo} alt="" width={26} height={26} />
          Pipelark
        </Link>
        <span className="row grow">
          <Factory />
          <span className="truncate">{factory}</span>
        </span>
        {!canRun && (
          <span className="row">
            <Eye /> Read-only
          </span>
        )}
        <IconButton icon={SunMoon} label="Switch theme" onClick={toggleTheme} />
        <IconButton icon={LogOut} label="Sign out" onClick={() => setToken(null)} />
      </header>
      <nav className="rail" aria-label="Sections">
        {sections.map(({ label, icon: Icon, to, holds }) => (
          <Link key={to} to={to} aria-current={holds.test(pathname) ? "page" : undefined}>
            <Icon />
            {label}
          </Link>
        ))}
      </nav>
      <main tabIndex={-1}>
        {trouble && <Notice tone="danger">{trouble}</Notice>}
        {problems.length > 0 && (
          <Notice tone="warning">
            <details>
              <summary>The latest change to the files has errors, so the earlier definitions still hold.</summary>
              <Diagnostics list={problems} />
            </details>
          </Notice>
        )}
        <Outlet />
      </main>
    </div>
  );
}

function focusSearch(event: KeyboardEvent) {
  if (event.key !== "/" || (event.target as Element).closest("input, textarea, select, [contenteditable], dialog"))
    return;
  const box = document.querySelector<HTMLElement>("input[type=search]");
  if (box) event.preventDefault();
  box?.focus();
}
