import { Check, Copy } from "lucide-react";
import { useState, type ReactNode } from "react";
import { IconButton } from "./Button.tsx";
import "./Code.css";

// Enough colour to read by, without the editor's weight. A group's name is its class.
const keywords =
  "add all alter and as asc begin between by call case cast commit conflict create cross declare default delete desc " +
  "distinct do drop else end exec execute exists from full function group having if in index inner insert into is " +
  "join key left like limit matched merge not null on or order outer over partition primary procedure raise replace " +
  "return returning right rollback schema select set table then top truncate union update using values view when where with";
const sql = new RegExp(
  String.raw`(?<comment>--.*|/\*[^]*?(?:\*/|$))|(?<string>'[^']*')|"[^"]*"|(?<parameter>@\{[^}]*\}|[@$]\w+)|\b(?<number>\d+(?:\.\d+)?)\b|\b(?<keyword>${keywords.replaceAll(" ", "|")})\b`,
  "gi",
);
const json =
  /(?<keyword>"(?:[^"\\]|\\.)*"(?=:))|(?<string>"(?:[^"\\]|\\.)*")|(?<number>-?\d[\d.eE+-]*|true|false|null)/g;

const mostColoured = 50_000;
const mostShown = 200_000;

function colour(text: string, tokens: RegExp): ReactNode[] {
  const parts: ReactNode[] = [];
  let end = 0;
  for (const match of text.matchAll(tokens)) {
    const kind = Object.keys(match.groups ?? {}).find((name) => match.groups?.[name]);
    parts.push(
      text.slice(end, match.index),
      <span key={match.index} data-token={kind}>
        {match[0]}
      </span>,
    );
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

function Code({ text, label, tokens }: { text: string; label: string; tokens?: RegExp }) {
  return (
    <figure className="code" aria-label={label}>
      <pre>{tokens && text.length <= mostColoured ? colour(text, tokens) : text.slice(0, mostShown)}</pre>
      <CopyButton text={text} label={`Copy ${label}`} />
      {text.length > mostShown && (
        <p className="muted">
          This is the start of {text.length.toLocaleString("en")} characters. Copy takes all of them.
        </p>
      )}
    </figure>
  );
}

export const SqlView = ({ text, label = "SQL" }: { text: string; label?: string }) => (
  <Code text={text} label={label} tokens={sql} />
);

export const JsonView = ({ value, label = "JSON" }: { value: unknown; label?: string }) => (
  <Code text={JSON.stringify(value ?? null, null, 2)} label={label} tokens={json} />
);

export const TextView = ({ text, label }: { text: string; label: string }) => <Code text={text} label={label} />;

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  if (!isSecureContext) return null; // plain HTTP to another machine has no clipboard
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      onClick={copy}
      onBlur={() => setCopied(false)}
    />
  );
}
