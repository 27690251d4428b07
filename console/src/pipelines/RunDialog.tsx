import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState, type ChangeEvent } from "react";
import { api, type Schemas } from "../api/client.ts";
import { useStartRun } from "../runs/queries.ts";
import { Dialog, Field, Input, Loaded, Refusal, Select, TextArea } from "../ui/index.ts";
import { argumentsOf, defaultText, isText, problemWith, type Typed } from "./arguments.ts";
import { pipelineQuery } from "./queries.ts";
import "./pipelines.css";

/** Asks for a pipeline's or an output's parameters, starts it, and goes to the run. */
export function RunDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const query = useQuery(pipelineQuery(name));
  const [typed, setTyped] = useState<Typed>(new Map());
  const [tried, setTried] = useState(false);
  const given = argumentsOf(query.data?.parameters ?? [], typed);
  const problems = new Map(given.map(([parameter, text]) => [parameter.name, problemWith(parameter, text)]));
  const start = useStartRun(() => {
    const parameters = Object.fromEntries(given.map(([parameter, text]) => [parameter.name, text]));
    return api.POST("/api/runs", { body: { pipelineName: name, parameters } });
  });

  function submit() {
    setTried(true);
    if (!problems.values().some(Boolean)) start.mutate();
  }

  if (query.isPending) return null; // so that the dialog opens with its first field to focus
  return (
    <Dialog
      title={`Run ${name}`}
      onClose={onClose}
      onSubmit={submit}
      confirm={{ label: "Run", icon: Play, busy: start.isPending, disabled: !query.data }}
    >
      <Refusal error={start.error} />
      <Loaded query={query}>
        {({ parameters }) =>
          parameters.length === 0 ? (
            <p className="muted">It has no parameters, and starts as it is saved.</p>
          ) : (
            parameters.map((parameter) => (
              <Field
                key={parameter.name}
                label={
                  <>
                    {parameter.name} <span className="parameter-type">{parameter.type}</span>
                  </>
                }
                hint={hintFor(parameter)}
                error={tried && problems.get(parameter.name)}
              >
                <Control
                  parameter={parameter}
                  value={typed.get(parameter.name) ?? defaultText(parameter)}
                  onChange={(event) => setTyped(new Map(typed).set(parameter.name, event.target.value))}
                />
              </Field>
            ))
          )
        }
      </Loaded>
    </Dialog>
  );
}

function hintFor(parameter: Schemas["Parameter"]) {
  if (parameter.secret)
    return `History does not keep it.${parameter.hasDefault ? " Leave it empty for the default." : ""}`;
  return !parameter.hasDefault && isText(parameter)
    ? "It has no default, so left empty it is an empty string."
    : undefined;
}

interface ControlProps {
  parameter: Schemas["Parameter"];
  value: string;
  onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) => void;
}

function Control({ parameter, ...props }: ControlProps) {
  const { type, secret } = parameter;
  if (secret) return <Input type="password" autoComplete="new-password" {...props} />;
  if (type === "Array" || type === "Object" || defaultText(parameter).includes("\n")) return <TextArea {...props} />;
  if (type !== "Bool") return <Input {...props} />;
  return (
    <Select {...props}>
      {[...new Set([defaultText(parameter), "true", "false"])].map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </Select>
  );
}
