import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import type { Page } from "playwright-core";
import { after, expression, factoryOf, finishedRun, forEach, script, tenThousand, wait } from "./factories.ts";
import { checkScreen, consoleTest } from "./harness/index.ts";

const status = (page: Page, name: string) =>
  page.getByRole("status", { name: "Status of the run" }).getByText(name).waitFor();
const details = (page: Page) => page.getByRole("region", { name: "Activity run" });
const box = (page: Page, name: RegExp) =>
  page.getByRole("group", { name: "Pipeline graph" }).getByRole("button", { name });

const factory = factoryOf({
  Odd: {
    activities: [
      script("Read", `SELECT @id AS id, '=1+1' AS "2024", '<b>bold</b>' AS markup, NULL AS "nothing"`, [
        { name: "id", type: "Int64", value: "9007199254740993" },
      ]),
    ],
  },
  Many: {
    activities: [
      script(
        "Read",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000) SELECT 'row ' || i AS label FROM n",
      ),
    ],
  },
  Prepare: { activities: [script("Create", "CREATE TABLE orders (key text)")] },
  Load: {
    parameters: { key: { type: "securestring" } },
    activities: [
      script("Check", "SELECT 1 AS fine"),
      {
        ...script("Insert", "INSERT INTO orders VALUES (@key) RETURNING length(key) AS length", [
          { name: "key", value: expression("@pipeline().parameters.key") },
        ]),
        ...after("Check"),
      },
    ],
  },
  Loop: {
    activities: [
      script("Handled", "SELECT missing"),
      { ...wait("Handler", 0), ...after("Handled", "Failed") },
      forEach("Each", "@createArray('1', 'nonsense', '3')", [
        { ...script("Read", "SELECT @{item()} AS n"), policy: { retry: 1, retryIntervalInSeconds: 0 } },
      ]),
    ],
  },
  Slow: { activities: [wait("Quick", 0), { ...wait("Hour", 3600), ...after("Quick") }] },
  Large: tenThousand,
});

consoleTest(
  "filters live in the address, and parents and children link to each other",
  { example: "control-table" },
  async ({ page, server, open }) => {
    await finishedRun(server, "BuildAll");
    await open("runs");
    await page.getByText("3 runs").waitFor();
    await checkScreen(page, "runs");
    await page.getByLabel("Status").selectOption("Failed");
    await page.getByText("No run matches").waitFor();
    await page.getByRole("button", { name: "Clear the filters" }).click();
    await page.getByLabel("Pipeline", { exact: true }).selectOption("BuildReport");
    await page.reload();
    await page.getByText("2 runs").waitFor();

    await page.getByRole("link", { name: "BuildReport" }).first().click();
    await page.getByRole("link", { name: "BuildAll" }).click();
    await box(page, /^Build, .*2 runs/).click();
    await details(page).getByText("2 of 2").waitFor();
    await checkScreen(page, "run");
    await page.getByRole("link", { name: "Open the child run" }).click();
    await page.getByRole("heading", { name: "BuildReport" }).waitFor();
  },
);

consoleTest(
  "results are text with every digit, in their order, and the CSV carries no formula",
  factory,
  async ({ page, server, open }) => {
    await open(`runs/${(await finishedRun(server, "Odd")).runId}?activity=Read`);
    const table = page.getByRole("table", { name: "Result set" });
    await table.getByText("bold").waitFor();
    assert.deepEqual(await table.locator("th").allTextContents(), ["#", "id", "2024", "markup", "nothing"]);
    assert.deepEqual(await table.locator("td").allTextContents(), [
      "1",
      "9007199254740993",
      "=1+1",
      "<b>bold</b>",
      "null",
    ]);
    await checkScreen(page, "run-results");

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Download CSV" }).click(),
    ]);
    assert.equal(
      await text(await download.createReadStream()),
      `"id","2024","markup","nothing"\r\n9007199254740993,"'=1+1","<b>bold</b>",\r\n`,
    );

    await details(page).getByRole("tab", { name: "SQL" }).click();
    await page.getByRole("row", { name: "id Int64 Input 9007199254740993" }).waitFor();
    await checkScreen(page, "run-sql");
    await details(page).getByRole("tab", { name: "Output" }).click();
    await details(page).getByText('"id": 9007199254740993').waitFor();
    await checkScreen(page, "run-json");
  },
);

consoleTest(
  "a failure leads to its iteration, its attempts and the SQL as sent",
  factory,
  async ({ page, server, open }) => {
    await open(`runs/${(await finishedRun(server, "Loop")).runId}`);
    await box(page, /^Read, .*1 of 3 failed/).waitFor();
    await page.getByRole("button", { name: "Show the failure" }).click();
    await details(page).getByRole("heading", { name: "Each[1]/Read" }).waitFor();
    await details(page).getByText("no such column: nonsense").waitFor();
    await details(page).getByText("SELECT nonsense AS n").last().waitFor();
    await checkScreen(page, "run-failure");
    await details(page).getByRole("tab", { name: "All runs" }).click();
    await details(page).getByRole("row", { name: "Each[1]/Read 2 Failed" }).waitFor();

    await box(page, /^Each,/).click();
    await details(page).getByRole("tab", { name: "Iterations" }).click();
    await checkScreen(page, "run-iterations");
    await details(page).getByRole("button", { name: "Each[2]" }).click();
    await details(page).getByRole("cell", { name: "3", exact: true }).waitFor();
  },
);

// The embedded database sends no messages, so a stub stands in for a server that does.
const stubs = "stubs: { Read: { output: { outputLogs: 'NOTICE: <i>loaded</i>', outputParameters: { total: 7 } } } }";
const talkative = { files: { ...factory.files, "pipelark.yaml": stubs } };

consoleTest("a script's logs and output parameters are shown", talkative, async ({ page, server, open }) => {
  await open(`runs/${(await finishedRun(server, "Odd")).runId}?activity=Read`);
  await details(page).getByRole("row", { name: "total 7" }).waitFor();
  await details(page).getByRole("tab", { name: "Logs" }).click();
  await details(page).getByText("NOTICE: <i>loaded</i>").waitFor();
  await page.keyboard.press("Escape");
  await details(page).waitFor({ state: "detached" });
});

consoleTest("a run is followed live, and can be cancelled", factory, async ({ page, open }) => {
  await open("pipelines/Slow");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Run", exact: true }).click();
  await box(page, /^Hour, .*In progress/).waitFor();
  await checkScreen(page, "run-live");
  await page.getByRole("button", { name: "Cancel run" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Cancel run" }).click();
  await status(page, "Cancelled");
  await box(page, /^Hour, .*Cancelled/).waitFor();
});

consoleTest(
  "a rerun asks for the secret again, and starts where it is told",
  factory,
  async ({ page, server, open }) => {
    async function rerun(key: string, choose?: () => Promise<unknown>) {
      const earlier = new URL(page.url()).pathname;
      await page.getByRole("button", { name: "Rerun" }).click();
      await choose?.();
      await page.getByLabel("key", { exact: true }).fill(key);
      await page.keyboard.press("Enter");
      await page.waitForURL(({ pathname }) => pathname !== earlier);
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await status(page, "Succeeded");
      await box(page, /^Insert,/).click();
      await details(page)
        .getByRole("cell", { name: String(key.length), exact: true })
        .waitFor();
    }
    const { runId } = await finishedRun(server, "Load", { key: "first-secret" });
    await finishedRun(server, "Prepare");
    await open(`runs/${runId}`);
    await status(page, "Failed");

    await rerun("a-longer-secret", () => checkScreen(page, "rerun"));
    await page.getByRole("row", { name: /Check Reused/ }).waitFor();
    await rerun("another-secret", () => page.getByLabel("From an activity").check());
    await page.getByRole("row", { name: /Check Reused/ }).waitFor();
    await rerun("the-very-last-secret", () => page.getByLabel("From the start").check());
    await page.getByRole("row", { name: /Check Succeeded/ }).waitFor();

    await open(`runs/${runId}?view=reruns`);
    await page.getByRole("table", { name: "Runs" }).getByRole("link", { name: "Load" }).last().click();
    await page.getByRole("link", { name: runId.slice(0, 8) }).waitFor();
  },
);

consoleTest(
  "long timelines and results draw only what is in view, and scroll to their end",
  factory,
  async ({ page, server, open }) => {
    async function scrollThrough(name: string, last: string) {
      const list = page.getByRole("group", { name });
      await list.press("End");
      await list.getByText(last).last().waitFor();
      assert.ok((await list.getByRole("row").count()) < 100);
    }
    await open(`runs/${(await finishedRun(server, "Large")).runId}`);
    await scrollThrough("Activity runs", "[4999]");
    await checkScreen(page, "run-large");
    await page.getByLabel("Find an activity").fill("[1234]/second");
    await page.getByRole("button", { name: "Each[1234]/Second" }).waitFor();

    await open(`runs/${(await finishedRun(server, "Many")).runId}?activity=Read`);
    await scrollThrough("Result set", "row 50000");
  },
);
