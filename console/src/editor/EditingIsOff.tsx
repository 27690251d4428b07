import { PencilOff } from "lucide-react";
import { useSession } from "../api/session.ts";
import { EmptyState } from "../ui/index.ts";

export function EditingIsOff() {
  return (
    <EmptyState icon={PencilOff} tone="neutral" title="Editing is off">
      {useSession().canRun
        ? "Start the server with --allow-edit to change its files from here."
        : "This token may only read."}
    </EmptyState>
  );
}
