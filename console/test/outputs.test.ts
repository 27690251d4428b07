import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import type { Page } from "playwright-core";
import {
  addScript,
  button,
  createPipeline,
  dialog,
  field,
  finishRun,
  newConnection,
  read,
  save,
  typeSql,
} from "./editing.ts";
import { checkScreen, consoleTest } from "./harness/index.ts";

async function addSqlScript(page: Page, sql: string, phase: string) {
  await button(page, "Add Script").click();
  await field(page, "Connection").selectOption("Warehouse");
  await typeSql(page, sql);
  await field(page, phase).check();
}

async function submit(page: Page, label: string) {
  await button(page.getByRole("dialog"), label).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

consoleTest("from an empty folder: an output with scripts before and after", {}, async ({ page, server, open }) => {
  await open();
  await createPipeline(page, "Publish");
  await addScript(page, "Load");
  await newConnection(page, "New connection", "Warehouse");
  await typeSql(page, "INSERT INTO sales VALUES (1), (2)");
  await save(page);
  await page.getByRole("link", { name: "Outputs" }).click();
  await button(page, "New output").click();
  await field(page, "Name").fill("Sales");
  await checkScreen(page, "output-new");
  await button(page, "Create").click();

  await addSqlScript(page, "CREATE TABLE sales (n int);\nINSERT INTO sales VALUES (0)", "Run before data ingest");
  await button(page, "Validate SQL").click();
  await page.getByText("Validation found 1 error").waitFor();
  await page.locator(".cm-lintRange-error").waitFor();
  await checkScreen(page, "output-script");
  await field(page, "SQL statement").press("ControlOrMeta+End");
  await page.keyboard.type(";");
  await button(page, "Validate SQL").click();
  await page.getByText("The SQL is valid.").waitFor();
  await submit(page, "Add");
  await addSqlScript(page, "DROP TABLE sales;", "Run after data publish");
  await submit(page, "Add");
  await addSqlScript(page, "DELETE FROM sails;", "Run after data publish");
  await button(page, "Validate SQL").click();
  await page.getByText("no such table: sails").waitFor();
  await submit(page, "Add");
  await page.getByRole("row", { name: /Warehouse DROP TABLE sales; Run after data publish/ }).waitFor();

  await button(page, "Edit script 3").click();
  await typeSql(page, "DELETE FROM sales;");
  await submit(page, "Save");
  await button(page, "Delete script 2").click();
  await submit(page, "Delete");
  assert.equal(
    await read(server, "pipelark.yaml"),
    `connections:
  Warehouse: sqlite:warehouse.db
outputs:
  Sales:
    pipeline: Publish
    scripts:
      - when: before-ingest
        connection: Warehouse
        sql: |-
          CREATE TABLE sales (n int);
          INSERT INTO sales VALUES (0);
      - when: after-publish
        connection: Warehouse
        sql: DELETE FROM sales;
`,
  );
  await button(page, "Run").click();
  assert.equal((await finishRun(page, server))["after-publish/1"]?.recordsAffected, 3);
});

const example = { example: "output-scripts", env: { PIPELARK_READ_TOKEN: "only-reading-is-allowed" } };

consoleTest(
  "a script is edited in its file, and a conflict loses no typing",
  example,
  async ({ page, server, open, allow }) => {
    allow(/status of 409/);
    const [settings, prepare] = await Promise.all([read(server, "pipelark.yaml"), read(server, "sql/prepare.sql")]);
    await open("outputs/Sales");
    await button(page, "Edit script 1").waitFor();
    await checkScreen(page, "output-scripts");
    await button(page, "Edit script 1").click();
    await field(page, "SQL statement").press("ControlOrMeta+End");
    await page.keyboard.type("-- checked");
    await button(page, "New connection").click();
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    await button(dialog(page, "Discard your changes?"), "Keep editing").click();
    await submit(page, "Save");
    assert.equal(await read(server, "sql/prepare.sql"), `${prepare}-- checked`);
    assert.equal(await read(server, "pipelark.yaml"), settings);

    await button(page, "Edit script 2").click();
    await typeSql(page, "SELECT 'mine';");
    await page.route("**/scripts/1", async (route) => {
      await writeFile(path.join(server.folder, "pipelark.yaml"), settings.replace("'started'", "'theirs'"));
      await route.continue();
    });
    await button(page, "Save").click();
    await submit(page, "Add as a new script");
    assert.match(await read(server, "pipelark.yaml"), /'theirs'[^]*SELECT 'mine';/);
  },
);

consoleTest(
  "a token that expires under an open dialog loses no typing",
  example,
  async ({ page, server, open, allow }) => {
    allow(/status of 401/);
    await open("outputs/Sales");
    await button(page, "Edit script 2").click();
    await typeSql(page, "SELECT 'mine';");
    await page.evaluate(() => localStorage.setItem("pipelark.token", "an-earlier-token"));
    await page.getByLabel("Token").click();
    await page.keyboard.press("Escape");
    await page.keyboard.type(`${server.token}\n`);
    await submit(page, "Save");
    assert.match(await read(server, "pipelark.yaml"), /SELECT 'mine';/);
  },
);

consoleTest("the read-only token sees scripts, and no way to edit", example, async ({ page, open }) => {
  await open("outputs/Sales", example.env.PIPELARK_READ_TOKEN);
  await page.getByRole("cell", { name: "sql/prepare.sql" }).waitFor();
  assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
  await page.goto("pipelines/PublishSales/edit");
  await page.getByText("This token may only read.").waitFor();
});
