import { X } from "lucide-react";
import { useId, useLayoutEffect, useRef, type ComponentProps, type ReactNode } from "react";
import { Button, IconButton } from "./Button.tsx";
import "./Dialog.css";

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Called by Enter, and by a button of type submit. */
  onSubmit?: () => void;
  /** The button that submits, which gets Cancel beside it. */
  confirm?: { label: string } & Pick<ComponentProps<typeof Button>, "variant" | "icon" | "busy" | "disabled">;
  /** Any other buttons. */
  actions?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

/** A modal form that is open for as long as it is rendered. */
export function Dialog({ title, onClose, onSubmit, confirm, actions, wide, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, select, textarea, [type=submit]")?.focus();
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={ref}
      className="dialog"
      data-wide={wide}
      aria-labelledby={id}
      onKeyDown={(event) => {
        // Left to the browser, a second Escape would close it without asking.
        if (event.key !== "Escape" || event.defaultPrevented) return;
        event.preventDefault();
        onClose();
      }}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation(); // React would pass it on to a dialog around this one
        onClose();
      }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <div className="dialog-title">
          <h2 id={id} className="grow">
            {title}
          </h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </div>
        <div className="dialog-body stack">{children}</div>
        {(confirm ?? actions) && (
          <div className="dialog-actions">
            {actions}
            {confirm && <Confirmation {...confirm} onCancel={onClose} />}
          </div>
        )}
      </form>
    </dialog>
  );
}

function Confirmation({ label, onCancel, ...button }: NonNullable<DialogProps["confirm"]> & { onCancel: () => void }) {
  return (
    <>
      <Button onClick={onCancel}>Cancel</Button>
      <Button type="submit" variant="primary" {...button}>
        {label}
      </Button>
    </>
  );
}
