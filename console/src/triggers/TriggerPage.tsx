import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { CalendarClock, SearchX } from "lucide-react";
import { to, useNameInAddress } from "../shell/addresses.ts";
import {
  Button,
  count,
  Diagnostics,
  EmptyState,
  Facts,
  formatTime,
  LinkButton,
  Loaded,
  Page,
  StatusIcon,
  statusText,
  Toolbar,
} from "../ui/index.ts";
import { FiringsTable } from "./FiringsTable.tsx";
import { kindOf, Targets, TriggerState } from "./parts.tsx";
import { firingsQuery, triggersQuery, type Firing, type Trigger } from "./queries.ts";
import { useSwitch } from "./useSwitch.tsx";
import { WindowGrid } from "./WindowGrid.tsx";
import "./triggers.css";

export function Component() {
  const name = useNameInAddress();
  const { button, dialog } = useSwitch();
  const query = useQuery(triggersQuery);
  const trigger = query.data?.find((one) => one.name.toLowerCase() === name.toLowerCase());
  return (
    <Page
      title={trigger?.name ?? name}
      crumbs={[{ label: "Triggers", to: to.triggers }]}
      badge={trigger && <TriggerState trigger={trigger} />}
      actions={
        trigger && (
          <>
            <LinkButton to={to.runs({ trigger: trigger.name })}>Runs</LinkButton>
            {button(trigger)}
          </>
        )
      }
    >
      <Loaded query={query}>
        {() =>
          trigger ? (
            <>
              <About trigger={trigger} />
              <History trigger={trigger} />
            </>
          ) : (
            <EmptyState icon={SearchX} tone="neutral" title="No trigger has this name" />
          )
        }
      </Loaded>
      {dialog}
    </Page>
  );
}

function About({ trigger }: { trigger: Trigger }) {
  const { state, since, targets, nextFirings, problems } = trigger;
  const facts = {
    Type: kindOf(trigger),
    Pipelines: targets.length > 0 && <Targets trigger={trigger} />,
    [state]: since && state !== "Disabled" && formatTime(since),
    [state === "Started" ? "Next firings" : "Next firings, if it is started"]: nextFirings.length > 0 && (
      <ul className="next-firings">
        {nextFirings.map((time) => (
          <li key={time}>{formatTime(time)}</li>
        ))}
      </ul>
    ),
  };
  return (
    <div className="trigger-section stack">
      <Facts facts={facts} />
      {problems.length > 0 && <Diagnostics list={problems} />}
    </div>
  );
}

function History({ trigger }: { trigger: Trigger }) {
  const query = useInfiniteQuery(firingsQuery(trigger.name));
  return (
    <Loaded query={query}>
      {(firings) =>
        firings.length > 0 ? (
          <>
            <Toolbar>
              <h2>
                {query.hasNextPage && "The latest "}
                {count(firings.length, trigger.windowed ? "window" : "firing")}
              </h2>
              <Tally firings={firings} />
              {query.hasNextPage && (
                <Button busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
                  Load older
                </Button>
              )}
            </Toolbar>
            {trigger.windowed && <WindowGrid windows={firings} />}
            <FiringsTable trigger={trigger} firings={firings} />
          </>
        ) : (
          <EmptyState icon={CalendarClock} title={trigger.windowed ? "No window is due yet" : "It has not fired yet"} />
        )
      }
    </Loaded>
  );
}

/** Counts each status, and so is the grid's legend too. */
function Tally({ firings }: { firings: Firing[] }) {
  return (
    <div className="row wrap grow">
      {[...Map.groupBy(firings, ({ status }) => status)].map(([status, some]) => (
        <span key={status} className="row tally">
          <StatusIcon status={status} />
          {some.length} {statusText(status).toLowerCase()}
        </span>
      ))}
    </div>
  );
}
