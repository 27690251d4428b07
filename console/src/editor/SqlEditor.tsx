import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { MSSQL, MySQL, PLSQL, PostgreSQL, SQLite, StandardSQL } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, Transaction } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef, type Ref } from "react";
import type { Finding } from "./context.ts";
import "./SqlEditor.css";

export interface SqlEditorHandle {
  insert: (text: string) => void;
}

interface SqlEditorProps {
  label: string;
  text: string;
  /** The scheme of the connection's URL. */
  dialect?: string;
  findings: Finding[];
  /** The text that the findings are about. */
  checked?: string;
  onChange: (text: string) => void;
  ref?: Ref<SqlEditorHandle>;
}

const dialects = new Map(
  Object.entries({ postgres: PostgreSQL, sqlserver: MSSQL, mysql: MySQL, oracle: PLSQL, sqlite: SQLite }),
);

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.standard(tags.name)], color: "var(--syntax-keyword)" },
  { tag: tags.string, color: "var(--syntax-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--syntax-number)" },
  { tag: tags.comment, color: "var(--syntax-comment)" },
]);

const parameter = Decoration.mark({ class: "sql-parameter" });
const markParameters = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const found = doc.toString().matchAll(/@\{[^{}]*\}|[@$]\w+/g);
  return Decoration.set(Array.from(found, (match) => parameter.range(match.index, match.index + match[0].length)));
});

// Chromium would carry the selection's colour over in a style attribute, which the page's policy forbids.
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

const settings = new Compartment();
const undoing = new Compartment();

// CodeMirror has only line feeds. The text that it hands back has the line ends that it was given.
const withLineFeeds = (text: string) => text.replace(/\r\n?/g, "\n");

export function SqlEditor({ label, text, dialect = "", findings, checked, onChange, ref }: SqlEditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((typed: string) =>
    onChange(text.includes("\r\n") ? typed.replaceAll("\n", "\r\n") : typed),
  );

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        EditorView.cspNonce.of(document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? ""),
        EditorView.lineWrapping,
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((one) => one.docChanged && !one.annotation(Transaction.remote)))
            changed(state.doc.toString());
        }),
        lineNumbers(),
        undoing.of(history()),
        bracketMatching(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        syntaxHighlighting(colours),
        markParameters,
        typeOverSelection,
        settings.of([]),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const language = dialects.get(dialect) ?? StandardSQL;
    view.current?.dispatch({
      effects: settings.reconfigure([
        language,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      ]),
    });
  }, [dialect, label]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === withLineFeeds(text)) return;
    // The history starts anew, since this may be another block's text, into which Ctrl-Z would splice the old one.
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: text },
      annotations: Transaction.remote.of(true),
      effects: undoing.reconfigure([]),
    });
    editor.dispatch({ effects: undoing.reconfigure(history()) });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    if (editor && checked === text)
      editor.dispatch(
        setDiagnostics(
          editor.state,
          findings.flatMap((one) => underline(one, text)),
        ),
      );
  }, [findings, checked, text]);

  useImperativeHandle(ref, () => ({
    insert(inserted) {
      view.current?.dispatch(view.current.state.replaceSelection(inserted));
      requestAnimationFrame(() => view.current?.focus()); // once a dialog has let go
    },
  }));

  return <div ref={parent} className="sql-editor" />;
}

function underline({ span, severity, message }: Finding, text: string) {
  if (!span) return [];
  // Some databases tell only the line, and others only where the fault starts.
  const extent = span.from === 0 || text[span.from - 1] === "\n" ? /^.*/ : /^\S*/;
  const rest = span.to > span.from ? 0 : (extent.exec(text.slice(span.from))?.[0].length ?? 0);
  const offset = (units: number) => withLineFeeds(text.slice(0, units)).length;
  return { severity, message, from: offset(span.from), to: offset(span.to + rest) };
}
