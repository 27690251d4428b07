import { Trash2 } from "lucide-react";
import { useRef } from "react";
import { contentOf, get, isMask, withContent, type Path } from "../api/tree.ts";
import { Button, IconButton, Notice } from "../ui/index.ts";
import { useEditing, useSetting } from "./context.ts";
import { RadioSetting } from "./controls.tsx";
import { DynamicContent } from "./DynamicContent.tsx";
import { Findings } from "./Findings.tsx";
import { ScriptParameters } from "./ScriptParameters.tsx";
import { SqlEditor, type SqlEditorHandle } from "./SqlEditor.tsx";

export function ScriptBlock({ path, dialect, alone }: { path: Path; dialect?: string; alone: boolean }) {
  const { checked } = useEditing();
  const block = useSetting(path);
  const sql = useSetting([...path, "text"]);
  const editor = useRef<SqlEditorHandle>(null);
  const number = Number(path.at(-1)) + 1;
  const hidden = isMask(sql.value);
  return (
    <section className="card stack script-block" aria-label={`Block ${number}`}>
      <div className="row wrap">
        <h3>Block {number}</h3>
        <RadioSetting
          path={[...path, "type"]}
          label={`Type of block ${number}`}
          options={{ Query: "Query", NonQuery: "NonQuery" }}
        />
        <span className="grow" />
        {!hidden && <DynamicContent path={path} onPick={(expression) => editor.current?.insert(`@{${expression}}`)} />}
        <IconButton
          icon={Trash2}
          label={`Delete block ${number}`}
          disabled={alone}
          onClick={() => block.set(undefined)}
        />
      </div>
      {hidden ? (
        <Notice tone="neutral" action={<Button onClick={() => sql.set("")}>Replace it</Button>}>
          This SQL is secret, so it is not shown. Saving keeps it as it is.
        </Notice>
      ) : (
        <SqlEditor
          ref={editor}
          label={`SQL of block ${number}`}
          text={contentOf(sql.value)}
          dialect={dialect}
          findings={sql.findings}
          checked={contentOf(get(checked, ...path, "text"))}
          onChange={(text) => sql.type((old) => withContent(old, text))}
        />
      )}
      <Findings list={sql.findings} />
      <ScriptParameters block={path} />
      <Findings list={block.findings.filter((finding) => !sql.findings.includes(finding))} />
    </section>
  );
}
