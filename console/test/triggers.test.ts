import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { expression, factoryOf, wait } from "./factories.ts";
import { checkScreen, consoleTest } from "./harness/index.ts";

const link = (referenceName: string) => ({
  pipelineReference: { referenceName },
  parameters: { at: "@trigger().outputs.windowStartTime" },
});

const hourly = (pipeline: string, more = {}) => ({
  type: "TumblingWindowTrigger",
  pipeline: link(pipeline),
  typeProperties: {
    frequency: "Hour",
    interval: 1,
    maxConcurrency: 8,
    startTime: "2025-01-01T20:00:00Z",
    endTime: "2025-01-03T04:00:00Z",
    ...more,
  },
});

const parameters = { at: { type: "String", defaultValue: "" } };
const failAtSeven = {
  name: "Check",
  type: "IfCondition",
  typeProperties: {
    expression: expression("@contains(pipeline().parameters.at, 'T07')"),
    ifTrueActivities: [
      { name: "Stop", type: "Fail", typeProperties: { message: "<b>no rows</b>", errorCode: "Empty" } },
    ],
  },
};

const triggers = {
  Hourly: hourly("Load"),
  "Totals #1": hourly("Total", { interval: 2, dependsOn: [{ referenceTrigger: { referenceName: "Hourly" } }] }),
  Morning: {
    type: "ScheduleTrigger",
    pipelines: [{ pipelineReference: { referenceName: "Total" } }],
    typeProperties: { recurrence: { frequency: "Day", startTime: "2200-01-01T06:00:00Z" } },
  },
  OnFile: { type: "BlobEventsTrigger" },
};

const factory = factoryOf({
  Load: { parameters, activities: [failAtSeven] },
  Total: { parameters, activities: [wait("Rest", 0)] },
});
for (const [i, [name, properties]] of Object.entries(triggers).entries()) {
  factory.files = { ...factory.files, [`trigger/${i}.json`]: { name, properties } };
}

const row = (page: Page, name: RegExp) => page.getByRole("row", { name });
const grid = (page: Page) => page.getByRole("group", { name: "Grid of windows" });

async function turn(page: Page, verb: string, name: string) {
  await page.getByRole("button", { name: `${verb} ${name}` }).click();
  await page.getByRole("button", { name: `${verb} trigger` }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

consoleTest("starts and stops triggers", factory, async ({ page, open, server }) => {
  await open("triggers");
  await row(page, /Morning.*Stopped.*Jan 1, 2200, 06:00:00/).waitFor();
  await turn(page, "Start", "Morning");
  await row(page, /Morning.*Started/).waitFor();
  await turn(page, "Start", "Hourly");
  await row(page, /Hourly.*Succeeded/).waitFor();
  assert.equal(
    await row(page, /OnFile.*Cannot fire/)
      .getByRole("button")
      .count(),
    0,
  );
  await checkScreen(page, "triggers");

  await page.getByRole("link", { name: "Morning" }).click();
  await page.getByText("Jan 5, 2200, 06:00:00").waitFor();
  await turn(page, "Stop", "Morning");
  const stored = await server.api<{ properties: { runtimeState: string } }>("GET", "/triggers/Morning");
  assert.equal(stored.properties.runtimeState, "Stopped");
  await checkScreen(page, "trigger-schedule");

  await page.goto("triggers/OnFile");
  await page.getByText("Pipelark cannot fire a BlobEventsTrigger").waitFor();
});

consoleTest("shows windows in a grid, and reruns one", factory, async ({ page, open }) => {
  await open("triggers/Hourly");
  await page.getByText("32 due").waitFor();
  await turn(page, "Start", "Hourly");
  await page.getByText("31 succeeded").waitFor();
  await checkScreen(page, "trigger-windows");

  await page.getByRole("button", { name: /^Rerun Jan 3, 2025, 03:00:00/ }).click();
  await checkScreen(page, "trigger-rerun");
  await page.getByRole("dialog").getByRole("button", { name: "Rerun" }).click();
  await row(page, /^Jan 3, 2025, 03:00:00.*try 2/).waitFor();

  await grid(page)
    .getByRole("link", { name: /^Jan 2, 2025, 07:00:00.*Failed/ })
    .click();
  await page.waitForURL(/\/runs\/./);
  await page.getByText("<b>no rows</b>").first().waitFor();

  await page.goto("triggers");
  await page.getByRole("link", { name: "Totals #1" }).click();
  await turn(page, "Start", "Totals #1");
  await page.getByText("15 succeeded").waitFor();
  await grid(page)
    .getByRole("img", { name: /Waiting/ })
    .waitFor();
  await checkScreen(page, "trigger-waiting");
});

consoleTest("says how to add a trigger", factoryOf({}), async ({ page, open }) => {
  await open("triggers");
  await page.getByText("This factory has no triggers").waitFor();
});
