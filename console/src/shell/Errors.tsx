import { CircleAlert, SearchX } from "lucide-react";
import { useRouteError } from "react-router";
import { Button, EmptyState, LinkButton, messageOf, Page } from "../ui/index.ts";
import { to } from "./addresses.ts";

export function NoSuchPage() {
  return (
    <Page title="Not found">
      <EmptyState
        icon={SearchX}
        tone="neutral"
        title="There is no page at this address"
        action={<LinkButton to={to.pipelines}>See the pipelines</LinkButton>}
      />
    </Page>
  );
}

/** The usual cause is an upgrade of Pipelark, after which an open page asks for files that are gone. */
export function Crashed() {
  return (
    <EmptyState
      icon={CircleAlert}
      tone="danger"
      title="This page could not be shown"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {messageOf(useRouteError())}
    </EmptyState>
  );
}
