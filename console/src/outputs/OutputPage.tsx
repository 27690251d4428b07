import { useQuery } from "@tanstack/react-query";
import { pipelineQuery } from "../pipelines/queries.ts";
import { useNameInAddress } from "../shell/addresses.ts";
import { Loaded } from "../ui/index.ts";
import { OutputsOf } from "./OutputsOf.tsx";
import { outputQuery } from "./queries.ts";
import { ScriptsPanel } from "./ScriptsPanel.tsx";

/** An output's SQL scripts, or for a pipeline the outputs that run it. */
export function Component() {
  const name = useNameInAddress();
  const pipeline = useQuery(pipelineQuery(name));
  return (
    <Loaded query={pipeline}>
      {({ kind, name }) => (kind === "output" ? <Scripts key={name} name={name} /> : <OutputsOf pipeline={name} />)}
    </Loaded>
  );
}

function Scripts({ name }: { name: string }) {
  return <Loaded query={useQuery(outputQuery(name))}>{(output) => <ScriptsPanel output={output} />}</Loaded>;
}
