import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { finishedRun } from "./factories.ts";
import { checkScreen, consoleTest } from "./harness/index.ts";

const example = "employees";

consoleTest(
  "the printed link signs in, for reloads and new tabs too, and leaves the address",
  { example },
  async ({ page, server }) => {
    await page.goto(server.link);
    await page.getByRole("link", { name: "Employees", exact: true }).waitFor();
    assert.equal(page.url(), `${server.origin}/console/pipelines`);

    await page.reload();
    await page.getByRole("link", { name: "Employees", exact: true }).waitFor();
    const tab = await page.context().newPage();
    await tab.goto("runs");
    await tab.getByText("Nothing has run yet").waitFor();

    await tab.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("heading", { name: "Sign in to Pipelark" }).waitFor();
  },
);

consoleTest(
  "a shared address asks for the token, and then shows its page",
  { example },
  async ({ page, server, allow }) => {
    allow(/status of 401/);
    await page.goto("pipelines/Employees");
    await page.getByLabel("Token").fill("not-the-token");
    await page.keyboard.press("Enter");
    await page.getByText("The server does not know this token.").waitFor();
    await checkScreen(page, "sign-in");

    await page.getByLabel("Token").fill(server.link);
    await page.keyboard.press("Enter");
    await page.getByRole("group", { name: "Pipeline graph" }).waitFor();
  },
);

consoleTest("a token of an earlier start leads to the form", { example }, async ({ page, server, open, allow }) => {
  allow(/status of 401/);
  await open("pipelines", "an-earlier-token");
  await page.getByText("The server no longer takes your token").waitFor();
  await page.goto(`pipelines#token=${server.token}`);
  await page.getByRole("link", { name: "Employees", exact: true }).waitFor();
});

consoleTest("the theme follows the system until it is switched", {}, async ({ page, open }) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await open();
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  const dark = await background();
  assert.notEqual(dark, light);

  await page.getByRole("button", { name: "Switch theme" }).click();
  await page.reload();
  assert.equal(await background(), light);
});

const readOnly = "a-token-that-can-only-read";

consoleTest(
  "the read-only token is offered nothing that it cannot do",
  { example, env: { PIPELARK_READ_TOKEN: readOnly } },
  async ({ page, server, open }) => {
    const { runId } = await finishedRun(server, "Employees");
    const actions = page
      .locator("a, button")
      .filter({ hasText: /^(New pipeline|Edit|Run|Rerun)$/ })
      .or(page.getByLabel("Run Employees"));
    const screens = { pipelines: "1 pipeline", "pipelines/Employees": "Readiness", [`runs/${runId}`]: "Activity runs" };
    for (const token of [server.token, readOnly]) {
      for (const [address, text] of Object.entries(screens)) {
        await open(address, token);
        await page.getByText(text).first().waitFor();
        assert.equal((await actions.count()) > 0, token !== readOnly, address);
      }
    }
    await page.getByText("Read-only").waitFor();
  },
);

consoleTest("says what is missing, broken or stopped", { example }, async ({ page, server, open, allow }) => {
  allow(/status of 404|ERR_CONNECTION/);
  await open("no/such/page");
  await page.getByText("There is no page at this address").waitFor();
  await open("pipelines/Employes");
  await page.getByRole("heading", { name: "Not found" }).waitFor();
  await checkScreen(page, "not-found");

  await open("pipelines");
  await writeFile(
    path.join(server.folder, "pipeline/Employees.json"),
    '{ "name": "Employees", "properties": { "activities": [ }',
  );
  await page.getByText("The latest change to the files has errors").click();
  await page.getByText("Employees.json:1").waitFor();
  await checkScreen(page, "broken-file");

  await server.stop();
  await page.getByText("Pipelark does not answer").waitFor();
  await page.getByRole("link", { name: "Employees", exact: true }).waitFor();
});
