import { sameName } from "../api/tree.ts";
import { readActivities, conditions } from "../graph/activities.ts";
import { conditionLooks } from "../graph/looks.tsx";
import { EmptyState } from "../ui/index.ts";
import { activitiesIn, link, unlink, type Placed } from "./activities.ts";
import { useEditing, useSetting } from "./context.ts";
import { Findings } from "./Findings.tsx";

/** The links that lead to an activity, as a grid that a keyboard can work. */
export function Dependencies({ activity }: { activity: Placed }) {
  const { store, properties } = useEditing();
  const { value, findings } = useSetting([...activity.path, "dependsOn"]);
  const needs = readActivities([{ dependsOn: value }])[0]?.dependsOn ?? [];
  const siblings = activitiesIn(properties, activity.path.slice(0, -1))
    .map((one) => one.name)
    .filter((name) => name !== activity.name);
  const missing = needs.map((need) => need.activity).filter((name) => !siblings.some((one) => sameName(one, name)));
  if (siblings.length + missing.length === 0) {
    return <EmptyState title="Nothing to wait for">Add another activity beside this one to link the two.</EmptyState>;
  }
  return (
    <div className="padded stack settings">
      <p className="muted">
        Tick what {activity.name} waits for. You can also drag from a port on the canvas to an activity.
      </p>
      <Findings list={findings} />
      <table className="grid dependencies" aria-label="Dependencies">
        <thead>
          <tr>
            <th scope="col">Activity</th>
            {conditions.map((condition) => (
              <th key={condition} scope="col">
                {conditionLooks[condition].label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...new Set([...missing, ...siblings])].map((from) => (
            <tr key={from}>
              <td>{from}</td>
              {conditions.map((condition) => {
                const linked = needs.some(
                  (need) => sameName(need.activity, from) && need.conditions.includes(condition),
                );
                const toggle = () =>
                  store.edit((all) => (linked ? unlink : link)(all, { from, to: activity.name, condition }));
                return (
                  <td key={condition}>
                    <label className="choice">
                      <input
                        type="checkbox"
                        aria-label={`${from}: ${conditionLooks[condition].label}`}
                        checked={linked}
                        onChange={toggle}
                      />
                    </label>
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
