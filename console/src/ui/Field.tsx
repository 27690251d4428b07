import { Search } from "lucide-react";
import { createContext, use, useId, type ComponentProps, type ReactNode } from "react";
import "./Field.css";

const Described = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>({});

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  /** Puts the label beside the control, as the portal's settings tabs do. */
  inline?: boolean;
  children: ReactNode;
}

/** Labels the one Input, Select or TextArea inside it. */
export function Field({ label, hint, error, inline, children }: FieldProps) {
  const id = useId();
  const note = error ? <span role="alert">{error}</span> : hint;
  return (
    <div className="field" data-inline={inline}>
      <label htmlFor={id}>{label}</label>
      <Described value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": Boolean(error) }}>
        {children}
      </Described>
      {note && (
        <div id={`${id}-note`} className="field-note">
          {note}
        </div>
      )}
    </div>
  );
}

export function Input(props: ComponentProps<"input">) {
  return <input className="control" autoComplete="off" spellCheck={false} {...use(Described)} {...props} />;
}

export function Select(props: ComponentProps<"select">) {
  return <select className="control" {...use(Described)} {...props} />;
}

export function TextArea(props: ComponentProps<"textarea">) {
  return <textarea className="control mono" spellCheck={false} {...use(Described)} {...props} />;
}

/** A checkbox, or with type="radio" a radio button. */
export function Choice({ label, ...rest }: ComponentProps<"input"> & { label: ReactNode }) {
  return (
    <label className="choice">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

/** The page's search box, which the / key reaches. */
export function SearchBox({ label, ...rest }: ComponentProps<"input"> & { label: string }) {
  return (
    <div className="search-box">
      <Search />
      <Input type="search" aria-label={label} placeholder={label} aria-keyshortcuts="/" {...rest} />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}
