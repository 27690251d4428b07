import assert from "node:assert/strict";
import { after, expression, factoryOf, forEach, script, wait } from "./factories.ts";
import { checkScreen, consoleTest } from "./harness/index.ts";

const markup = '<img src="x" onerror="alert(1)">';

const factory = factoryOf({
  Nightly: {
    description: markup,
    folder: { name: "Loads" },
    activities: [
      script("Extract", "SELECT 1 AS one"),
      {
        ...forEach("Each", "@range(0, 2)", [
          script("Load", "SELECT @n AS n", [{ name: "n", type: "Int32", value: expression("@item()") }]),
        ]),
        ...after("Extract"),
      },
      { ...wait("Alert", 0), ...after("Extract", "Failed") },
      { ...wait("Tidy", 0), ...after("Each", "Completed") },
      { ...wait("Note", 0), ...after("Each", "Skipped") },
    ],
  },
  Unmapped: {
    activities: [
      { ...script("Read", "SELECT 1"), linkedServiceName: { referenceName: "Crm", type: "LinkedServiceReference" } },
    ],
  },
  Typed: {
    parameters: {
      id: { type: "int" },
      rate: { type: "float", defaultValue: 0.5 },
      full: { type: "bool", defaultValue: false },
      regions: { type: "array", defaultValue: ["north"] },
      label: { type: "string", defaultValue: "daily" },
      key: { type: "securestring" },
    },
    activities: [wait("Pause", 0)],
  },
});

consoleTest("an empty folder invites you to create a pipeline", {}, async ({ page, open }) => {
  await open();
  await page.getByText("This folder has no pipelines yet").waitFor();
  assert.equal(await page.getByRole("link", { name: "New pipeline" }).getAttribute("href"), "/console/new-pipeline");
  await checkScreen(page, "pipelines-empty");
});

consoleTest("the list shows readiness, and is searched from the keyboard", factory, async ({ page, open }) => {
  await open("pipelines");
  await page.getByRole("row", { name: /Unmapped.*Not ready.*needs connection Crm.*Never run/ }).waitFor();
  await page.getByText(markup).waitFor();
  await checkScreen(page, "pipelines");

  await page.keyboard.type("/loads night");
  await page.getByText("1 of 3 pipelines").waitFor();
  assert.match(page.url(), /\?q=loads\+night$/);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Nightly" }).waitFor();
});

consoleTest("the graph names each condition, and its containers open", factory, async ({ page, open }) => {
  await open("pipelines/Nightly");
  const colours = new Set();
  for (const edge of [
    "Extract to Each, on success",
    "Extract to Alert, on fail",
    "Each to Tidy, on completion",
    "Each to Note, on skip",
  ]) {
    colours.add(
      await page
        .getByLabel(edge)
        .locator(".react-flow__edge-path")
        .evaluate((line) => getComputedStyle(line).stroke),
    );
  }
  assert.equal(colours.size, 4);
  await checkScreen(page, "pipeline");

  const load = page.getByRole("button", { name: "Load, Script" });
  await page.getByRole("button", { name: "Close Each" }).click();
  await load.waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Open Each" }).press("Enter");
  await load.press("Enter");
  await page.getByText("SELECT @n AS n").waitFor();
  await page.getByRole("row", { name: "n Int32 Input @item()" }).waitFor();
  await checkScreen(page, "pipeline-activity");
  await page.getByRole("tab", { name: "General" }).press("ArrowRight");
  await page.reload();
  await page.getByText('"name": "Load"').waitFor();
});

consoleTest("the form checks each type, and a long number keeps its digits", factory, async ({ page, open }) => {
  await open("pipelines");
  await page.getByRole("button", { name: "Run Typed" }).click();
  await page.getByLabel("id Int").fill("1.5");
  await page.getByLabel("regions").fill("[north]");
  await page.getByLabel("key SecureString").fill("hunter2-hunter2");
  await page.keyboard.press("Enter");
  await page.getByText("Enter a whole number.").waitFor();
  await page.getByText("Enter a JSON array").waitFor();
  await checkScreen(page, "run-form");

  await page.getByLabel("id Int").fill("9007199254740993");
  await page.getByLabel("regions").fill('["south", 0.10000000000000000001]');
  await page.getByLabel("full").selectOption("true");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.getByRole("tab", { name: "Values" }).click();
  const cells = await page.getByRole("table", { name: "Parameter" }).getByRole("cell").allTextContents();
  assert.deepEqual(cells.slice(0, 10), [
    "id",
    "9007199254740993",
    "rate",
    "0.5",
    "full",
    "true",
    "regions",
    '["south",0.10000000000000000001]',
    "label",
    "daily",
  ]);
  assert.match(cells[11] ?? "", /\*{10}/);
});

consoleTest("a run that cannot start says which lines to add", factory, async ({ page, open, allow }) => {
  allow(/status of 4\d\d/);
  await open("pipelines/Unmapped");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Run", exact: true }).click();
  await page.getByRole("dialog").getByRole("figure").getByText("Crm").waitFor();
  await checkScreen(page, "run-refused");
});

consoleTest(
  "the graph keeps its zoom when the window changes size",
  { example: "employees" },
  async ({ page, open }) => {
    const zoom = async () =>
      /scale\((.*?)\)/.exec((await page.locator(".react-flow__viewport").getAttribute("style")) ?? "")?.[1];
    await open("pipelines/Employees");
    await page.locator(".activity").first().waitFor();
    for (let i = 0; i < 3; i++) await page.getByRole("button", { name: "Zoom out" }).click();
    const chosen = await zoom();
    assert.ok(Number(chosen) < 0.75);
    await page.setViewportSize({ width: 1200, height: 700 });
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
    assert.equal(await zoom(), chosen);
  },
);
