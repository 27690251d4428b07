import { useEffect } from "react";
import { useBlocker } from "react-router";
import { Button, Dialog } from "../ui/index.ts";

export function DiscardDialog({ onKeep, onDiscard }: { onKeep: () => void; onDiscard: () => void }) {
  return (
    <Dialog
      title="Discard your changes?"
      onClose={onKeep}
      onSubmit={onKeep}
      actions={
        <>
          <Button variant="danger" onClick={onDiscard}>
            Discard
          </Button>
          <Button type="submit" variant="primary">
            Keep editing
          </Button>
        </>
      }
    >
      <p>They have not been saved.</p>
    </Dialog>
  );
}

/** Asks before the page is left with changes that are not saved. */
export function LeaveGuard({ changed }: { changed: boolean }) {
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) => changed && currentLocation.pathname !== nextLocation.pathname,
  );
  useEffect(() => {
    const done = new AbortController();
    if (changed) addEventListener("beforeunload", (event) => event.preventDefault(), done);
    return () => done.abort();
  }, [changed]);
  return blocker.state === "blocked" && <DiscardDialog onKeep={blocker.reset} onDiscard={blocker.proceed} />;
}
