import { X } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "../api/client.ts";
import { contentOf, get } from "../api/tree.ts";
import { conditionLooks } from "../graph/looks.tsx";
import { to } from "../shell/addresses.ts";
import { statementsOf } from "../sql/extract.ts";
import { Statements } from "../sql/Statements.tsx";
import { Diagnostics, Facts, IconButton, JsonView, Tabs, useTab } from "../ui/index.ts";

interface ActivityPanelProps {
  activity: Schemas["Activity"];
  findings: Schemas["Diagnostic"][];
  onClose: () => void;
}

/** The tabs below the canvas for the selected activity, as it is written. */
export function ActivityPanel({ activity, findings, onClose }: ActivityPanelProps) {
  const statements = statementsOf(get(activity.definition, "typeProperties"));
  const tabs = useTab([
    { id: "general", label: "General" },
    findings.length > 0 && { id: "findings", label: "Findings", count: findings.length },
    { id: "json", label: "JSON" },
  ]);

  return (
    <Tabs
      label="Activity"
      {...tabs}
      extra={
        <>
          <h2 className="truncate">{activity.name}</h2>
          <IconButton icon={X} label="Back to the pipeline" onClick={onClose} />
        </>
      }
    >
      <div className="stack padded">
        {tabs.value === "general" && <General activity={activity} />}
        {tabs.value === "general" && <Statements statements={statements} />}
        {tabs.value === "findings" && <Diagnostics list={findings} />}
        {tabs.value === "json" && <JsonView value={activity.definition} />}
      </div>
    </Tabs>
  );
}

function General({ activity: { type, description, calls, dependsOn, definition } }: { activity: Schemas["Activity"] }) {
  const setting = (...keys: string[]) => contentOf(get(definition, ...keys));
  const expression = (key: string) => setting("typeProperties", key) && <code>{setting("typeProperties", key)}</code>;
  const after = dependsOn.map(
    ({ activity, conditions }) =>
      `${activity} (${conditions.map((one) => conditionLooks[one].label.toLowerCase()).join(" or ")})`,
  );
  return (
    <>
      {description && <p>{description}</p>}
      <Facts
        facts={{
          Type: type,
          Connection: setting("linkedServiceName", "referenceName") || setting("externalReferences", "connection"),
          Calls: calls && <Link to={to.pipeline(calls)}>{calls}</Link>,
          Timeout: setting("policy", "timeout"),
          Retries: setting("policy", "retry"),
          "Runs after": after.join(", "),
        }}
      />
      <Facts
        facts={{
          Items: expression("items"),
          Condition: expression("expression") || expression("condition") || expression("on"),
          Variable: setting("typeProperties", "variableName"),
          Value: expression("value"),
        }}
      />
    </>
  );
}
