// Controls that are bound to a place in the draft.
import { useState, type ComponentProps, type ReactNode } from "react";
import { contentOf, isMask, sameName, textAt, type Path } from "../api/tree.ts";
import { Choice, Field, Input, messageOf, Select } from "../ui/index.ts";
import { useSetting } from "./context.ts";
import { optionalContent, type Spelling } from "./spelling.ts";

type TextProps = ComponentProps<"input"> & { path: Path; spelling?: Spelling };

export function TextSetting({ path, spelling = optionalContent, placeholder, ...rest }: TextProps) {
  const { value, error, type } = useSetting(path);
  // What is typed stays as typed, though the setting may spell it another way.
  const [typed, setTyped] = useState<string>();
  const hidden = isMask(value);
  return (
    <Input
      value={hidden ? "" : (typed ?? spelling.show(value))}
      placeholder={hidden ? "Hidden. Type to replace it" : placeholder}
      aria-invalid={Boolean(error)}
      onChange={({ target }) => {
        setTyped(target.value);
        type((old) => spelling.read(target.value, old));
      }}
      onBlur={() => setTyped(undefined)}
      {...rest}
    />
  );
}

export function TextField({ label, hint, ...rest }: TextProps & { label: string; hint?: ReactNode }) {
  const { error } = useSetting(rest.path);
  return (
    <Field inline label={label} hint={hint} error={error}>
      <TextSetting {...rest} />
    </Field>
  );
}

/** The first option is the default. A value that is none of them is shown too. */
export function SelectSetting({ path, options, label }: { path: Path; options: string[]; label: string }) {
  const { value, set } = useSetting(path);
  const written = contentOf(value);
  const chosen = written === "" ? options[0] : options.find((option) => sameName(option, written));
  return (
    <Select aria-label={label} value={chosen ?? written} onChange={(event) => set(event.target.value)}>
      {(chosen ? options : [written, ...options]).map((option) => (
        <option key={option}>{option}</option>
      ))}
    </Select>
  );
}

/** Radio buttons, labelled by value. The first is the default. */
export function RadioSetting({ path, options, label }: { path: Path; options: Record<string, string>; label: string }) {
  const { value, set } = useSetting(path);
  const written = contentOf(value) || (Object.keys(options)[0] ?? "");
  return (
    <div role="radiogroup" aria-label={label} className="row radios">
      {Object.entries(options).map(([option, text]) => (
        <Choice
          key={option}
          type="radio"
          name={path.join("/")}
          label={text}
          checked={sameName(option, written)}
          onChange={() => set(option)}
        />
      ))}
      {written.includes("@") && <code className="truncate">{written}</code>}
    </div>
  );
}

export function FlagSetting({ path, label }: { path: Path; label: string }) {
  const { value, set } = useSetting(path);
  return (
    <Choice label={label} checked={sameName(textAt(value), "true")} onChange={(event) => set(event.target.checked)} />
  );
}

/** The head of a grid of settings, whose last column has each row's buttons. */
export function GridHead({ titles }: { titles: string[] }) {
  return (
    <thead>
      <tr>
        {titles.map((title) => (
          <th key={title} scope="col">
            {title}
          </th>
        ))}
        <th scope="col">
          <span className="visually-hidden">Actions</span>
        </th>
      </tr>
    </thead>
  );
}

/** A name that is taken once it is complete: on Enter, or on leaving the box. One that is refused stays to be mended. */
export function useName(name: string, rename: (to: string) => Promise<void> | void) {
  const [typed, setTyped] = useState<{ text: string; sent?: boolean; error?: string }>();
  async function commit() {
    if (!typed || typed.sent) return;
    const sent = { text: typed.text, sent: true };
    setTyped(sent);
    try {
      if (typed.text.trim() !== name) await rename(typed.text.trim());
      setTyped((now) => (now === sent ? undefined : now));
    } catch (refusal) {
      setTyped((now) => (now === sent ? { text: sent.text, error: messageOf(refusal) } : now));
    }
  }
  const input: ComponentProps<"input"> = {
    value: typed?.text ?? name,
    onChange: (event) => setTyped({ text: event.target.value }),
    onBlur: () => void commit(),
    onKeyDown: (event) => event.key === "Enter" && void commit(),
  };
  return { input, error: typed?.error };
}

/** Has a name that is being typed taken now, and leaves the cursor in it. */
export const commitTyping = () => document.activeElement?.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
