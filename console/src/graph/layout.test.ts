import assert from "node:assert/strict";
import { test } from "node:test";
import { readActivities } from "./activities.ts";
import { layout, type Box } from "./layout.ts";

const step = (name: string, ...after: string[]) => ({
  name,
  type: "Wait",
  dependsOn: after.map((activity) => ({ activity })),
});
const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const within = (a: Box, b: Box) =>
  a.x > b.x && a.y > b.y && a.x + a.width < b.x + b.width && a.y + a.height < b.y + b.height;

test("a container encloses what it holds, and no other boxes touch", () => {
  const loop = { ...step("Loop", "B"), type: "ForEach", typeProperties: { activities: [step("C"), step("D")] } };
  const typeProperties = { ifTrueActivities: [step("B"), loop], ifFalseActivities: [step("E")] };
  const { boxes } = layout(
    readActivities([step("A"), { ...step("If", "A"), type: "IfCondition", typeProperties }, step("F", "A")]),
    () => true,
  );

  assert.equal(boxes.length, 8);
  for (const a of boxes) {
    for (const b of boxes.filter((other) => other !== a && other.depth <= a.depth)) {
      assert.ok(
        a.id.startsWith(`${b.id}/`) ? within(a, b) : !overlap(a, b),
        `${a.activity.name} and ${b.activity.name}`,
      );
    }
  }
});

test("a pipeline with mistakes is still drawn", () => {
  const broken = [
    step("A", "B"),
    step("B", "A", "B", "Missing"),
    step("A"),
    null,
    { type: "ForEach", typeProperties: 3 },
  ];
  const { boxes } = layout(readActivities(broken), () => true);
  assert.equal(boxes.filter(({ x, y }) => Number.isFinite(x + y)).length, 5);
});

test("the words of arrows that merge have a line each, and room for the longest", () => {
  const dependsOn = [
    { activity: "A", dependencyConditions: ["Completed", "Skipped"] },
    { activity: "B", dependencyConditions: ["Failed"] },
  ];
  const { boxes, arrows } = layout(readActivities([step("A"), step("B"), { ...step("C"), dependsOn }]), () => true);
  assert.deepEqual(arrows.map(({ label }) => label.line).sort(), [0, 1, 2]);
  for (const { label, via } of arrows) {
    assert.ok(label.room >= 6 * "completion".length);
    assert.ok((boxes[2]?.x ?? 0) - (via.at(-1)?.x ?? Infinity) > label.room);
  }
});

test("keys and types are read in any case, as the engine reads them", () => {
  const [loop] = readActivities([{ Name: "Loop", Type: "foreach", TypeProperties: { Activities: [step("A")] } }]);
  assert.equal(loop?.bodies[0]?.activities[0]?.name, "A");
});
