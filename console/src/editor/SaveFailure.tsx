import { Button, download, messageOf, Notice } from "../ui/index.ts";
import { isConflict } from "./draft.ts";

interface SaveFailureProps {
  error: unknown;
  name: string;
  properties: unknown;
  onSave: (overwrite: boolean) => void;
  onReload: () => void;
}

/** Says why a draft is not saved, and offers the ways on. */
export function SaveFailure({ error, name, properties, onSave, onReload }: SaveFailureProps) {
  const copy = () =>
    download(`${name}.draft.json`, JSON.stringify({ name, properties }, null, "\t"), "application/json");
  const actions = (
    <div className="row wrap">
      <Button onClick={copy}>Download mine</Button>
      {isConflict(error) ? (
        <>
          <Button onClick={onReload}>Discard mine and reload</Button>
          <Button variant="danger" onClick={() => onSave(true)}>
            Overwrite the file
          </Button>
        </>
      ) : (
        <Button onClick={() => onSave(false)}>Try again</Button>
      )}
    </div>
  );
  return (
    <div className="save-failure">
      <Notice tone="danger" action={actions}>
        <strong>Not saved. Your changes are still here.</strong> {messageOf(error)}
      </Notice>
    </div>
  );
}
