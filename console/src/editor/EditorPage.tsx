import { useQuery } from "@tanstack/react-query";
import { PencilOff } from "lucide-react";
import { ApiError } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { to, useNameInAddress } from "../shell/addresses.ts";
import { EmptyState, LinkButton, Loaded, Page } from "../ui/index.ts";
import { openSource } from "./draft.ts";
import { Editor } from "./Editor.tsx";
import { EditingIsOff } from "./EditingIsOff.tsx";

export function Component() {
  const name = useNameInAddress();
  const { canEdit } = useSession();
  // The file is read once for each visit. From then on the editor holds it.
  const source = useQuery({
    queryKey: ["source", name],
    queryFn: () => openSource(name),
    enabled: canEdit,
    staleTime: Infinity,
    gcTime: 0,
  });
  if (source.data) return <Editor key={name} opened={source.data} />;
  const refusal = source.error instanceof ApiError && source.error.code === "NotEditable" && source.error.message;
  return (
    <Page title={name} crumbs={[{ label: "Pipelines", to: to.pipelines }]}>
      {!canEdit ? (
        <EditingIsOff />
      ) : refusal ? (
        <EmptyState
          icon={PencilOff}
          tone="neutral"
          title="This cannot be edited here"
          action={<LinkButton to={to.pipeline(name)}>View it</LinkButton>}
        >
          {refusal}
        </EmptyState>
      ) : (
        <Loaded query={source}>{() => null}</Loaded>
      )}
    </Page>
  );
}
