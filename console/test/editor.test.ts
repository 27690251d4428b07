import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { get } from "../src/api/tree.ts";
import {
  addParameter,
  addScript,
  block,
  button,
  choose,
  createPipeline,
  dialog,
  field,
  finishRun,
  newConnection,
  read,
  rowsOf,
  save,
  tab,
  typeSql,
} from "./editing.ts";
import { after, expression, factoryOf, forEach, script, wait } from "./factories.ts";
import { checkScreen, consoleTest, type Server } from "./harness/index.ts";

const activitiesIn = async (server: Server, file: string) =>
  get(JSON.parse(await read(server, file)), "properties", "activities");

consoleTest("from an empty folder: a NonQuery, then a Query with parameters", {}, async ({ page, server, open }) => {
  await open();
  await createPipeline(page, "Count people");
  await button(page, "New parameter").click();
  await field(page, "Name of parameter 1").fill("country");
  await field(page, "Default value of parameter 1").fill("France");
  await checkScreen(page, "editor-empty");

  await addScript(page, "Fill");
  await button(page, "New connection").click();
  await checkScreen(page, "editor-connection");
  await button(page, "Create").click();
  await block(page, 1).getByLabel("NonQuery").check();
  await typeSql(
    page,
    "CREATE TABLE people (country text, pay int);\nINSERT INTO people VALUES ('Peru', 5), ('Peru', 20), ('France', 30);",
  );

  await addScript(page, "Count");
  await field(page, "Connection").selectOption("Database1");
  await typeSql(page, "SELECT count(*) AS total FORM people");
  await page.locator(".cm-lintRange-error", { hasText: "FORM" }).waitFor();
  await checkScreen(page, "editor-finding");
  await typeSql(page, "SELECT count(*) AS total FROM people WHERE country = @country AND pay > @pay");
  await addParameter(block(page, 1), 1, { Name: "pay", Type: "Int32", Value: "10" });
  await addParameter(block(page, 1), 2, { Name: "country" });
  await button(page, "Add dynamic content to parameter 2").click();
  await checkScreen(page, "editor-dynamic");
  await button(page, "pipeline().parameters.country").click();
  await button(page, "Move parameter 2 up").click();
  await tab(page, "Dependencies");
  await field(page, "Fill: On success").press("Space");
  await checkScreen(page, "editor-dependencies");
  await tab(page, "Settings");
  await button(page, "Validate SQL").click();
  await page.getByText("The SQL is valid.").waitFor();
  await save(page);
  await checkScreen(page, "editor");

  const count = get(await activitiesIn(server, "pipeline/Count people.json"), 1);
  assert.deepEqual(get(count, "dependsOn"), after("Fill").dependsOn);
  assert.deepEqual(get(count, "linkedServiceName"), { referenceName: "Database1", type: "LinkedServiceReference" });
  assert.deepEqual(get(count, "typeProperties", "scripts", 0, "parameters"), [
    { name: "country", type: "String", value: expression("@pipeline().parameters.country"), direction: "Input" },
    { name: "pay", type: "Int32", value: "10", direction: "Input" },
  ]);
  assert.equal(await read(server, "pipelark.yaml"), "connections:\n  Database1: sqlite:database1.db\n");
  assert.match(await read(server, "linkedService/Database1.json"), /"Database1"[^]*"type": "AzurePostgreSql"/);

  await button(page, "Run").click();
  await page.getByRole("dialog").getByLabel("country").fill("Peru");
  const outputs = await finishRun(page, server);
  assert.equal(await page.getByRole("tab", { name: "Warnings" }).count(), 0);
  assert.equal(outputs.Fill?.recordsAffected, 3);
  assert.deepEqual(rowsOf(outputs.Count), [[{ total: 1 }]]);
});

const onPostgres = "from an empty folder: blocks, output and positional parameters, a timeout and logs on PostgreSQL";
if (!process.env.PIPELARK_TEST_POSTGRES_URL) test(onPostgres, { skip: "set PIPELARK_TEST_POSTGRES_URL" });
else {
  consoleTest(onPostgres, {}, async ({ page, server, open, allow }) => {
    await open();
    await createPipeline(page, "Swap");
    await addScript(page, "Call it");
    allow(/status of 400/);
    await button(page, "New connection").click();
    await field(page, "URL").fill("postgres://etl:hush@localhost/db");
    await button(page, "Create").click();
    await page.getByRole("alert").getByText("write ${VAR} in its place").waitFor();
    await page.keyboard.press("Escape");
    await newConnection(page, "New connection", "Postgres", "${PIPELARK_TEST_POSTGRES_URL}");

    for (let i = 0; i < 3; i++) await button(page, "Add block").click();
    await block(page, 1).getByLabel("NonQuery").check();
    await typeSql(
      block(page, 1),
      "CREATE PROCEDURE pg_temp.swap(a IN text, b IN bigint, x OUT bigint, y OUT text) LANGUAGE plpgsql\nAS $$ BEGIN x := b; y := a; RAISE NOTICE 'swapped'; END $$",
    );
    await typeSql(block(page, 2), "SELECT 'not wanted'");
    await typeSql(block(page, 3), "CALL pg_temp.swap(@a, @b, null, null)");
    await typeSql(block(page, 4), "SELECT $1 || $2 AS joined");
    await button(page, "Delete block 2").click();
    await addParameter(block(page, 2), 1, { Name: "a", Value: "Hello world" });
    await addParameter(block(page, 2), 2, { Name: "b", Type: "Int32", Value: "1234" });
    await addParameter(block(page, 2), 3, { Name: "number", Type: "Int32", Value: null, Direction: "Output" });
    await addParameter(block(page, 2), 4, { Name: "words", Value: null, Direction: "Output", Size: "5" });
    await addParameter(block(page, 3), 1, { Value: "John" });
    await addParameter(block(page, 3), 2, { Type: "Int32", Value: "52" });
    await page.getByText("Advanced").click();
    await field(page, "Block timeout (minutes)").fill("90");
    await field(page, "Enable logging").check();
    await field(page, "External storage").check();
    await newConnection(page, "New log storage", "Logs");
    await field(page, "Folder path").fill("nightly");
    await checkScreen(page, "editor-advanced");

    await addScript(page, "Greet");
    await field(page, "Connection").selectOption("Postgres");
    await typeSql(page, "DO $$ BEGIN RAISE NOTICE 'Hello'; END $$;");
    await page.getByText("Advanced").click();
    await field(page, "Enable logging").check();
    await button(page, "Save and run").click();
    const outputs = await finishRun(page, server);

    assert.deepEqual(rowsOf(outputs["Call it"]), [[{ x: 1234, y: "Hello world" }], [{ joined: "John52" }]]);
    assert.deepEqual(outputs["Call it"]?.outputParameters, { number: 1234, words: "Hello" });
    assert.equal(await read(server, `logs/${outputs["Call it"].outputLogsLocation}`), "swapped\n");
    assert.match(outputs["Call it"].outputLogsLocation, /^nightly\/scriptactivity-logs\//);
    assert.equal(outputs.Greet?.outputLogs, "Hello");
    const settings = get(await activitiesIn(server, "pipeline/Swap.json"), 0, "typeProperties");
    assert.equal(get(settings, "scriptBlockExecutionTimeout"), "01:30:00");
    assert.deepEqual(get(settings, "scripts", 1, "parameters", 3), {
      name: "words",
      type: "String",
      value: null,
      direction: "Output",
      size: 5,
    });
    assert.deepEqual(get(settings, "scripts", 2, "parameters", 0), {
      type: "String",
      value: "John",
      direction: "Input",
    });
  });
}

const file = "pipeline/0.json";
const existing = factoryOf({
  Load: {
    activities: [
      script("Read", "SELECT @id AS id\r\n-- <b>kept</b>", [{ name: "id", type: "Int64", value: 1 }]),
      {
        ...script("Secret", "SELECT 'hush', '@{activity('Read').output}'"),
        ...after("Read"),
        policy: { secureInput: true },
      },
      forEach("Each", "@activity('Read').output.resultSets[0].rows", [wait("Pause", 0)]),
    ],
  },
});

consoleTest(
  "a save changes only what was edited, and no secret reaches the page",
  existing,
  async ({ page, server, open }) => {
    const before = (await read(server, file)).replace(
      '"waitTimeInSeconds": 0',
      '"waitTimeInSeconds": 0, "7": [1E3, 1.50, 9007199254740993]',
    );
    await writeFile(path.join(server.folder, file), before);
    const replies: string[] = [];
    await page.route(/\/source/, async (route) => {
      const response = await route.fetch();
      replies.push(await response.text());
      await route.fulfill({ response });
    });
    await open("pipelines/Load/edit?activity=Secret");
    await page.getByText("This SQL is secret").waitFor();
    await checkScreen(page, "editor-secret");

    await choose(page, "Read");
    await field(page, "Value of parameter 1").fill("9007199254740995");
    await field(page, "SQL of block 1").press("ControlOrMeta+End");
    await page.keyboard.type(" too");
    await tab(page, "General");
    await field(page, "Name").fill("Get");
    await checkScreen(page, "editor-general");
    await save(page);
    const want = before
      .replaceAll("Read", "Get")
      .replace('"value": 1', '"value": 9007199254740995')
      .replace("</b>", "</b> too");
    assert.equal(await read(server, file), want);
    await page.unrouteAll({ behavior: "ignoreErrors" });
    assert.match(replies.join(), /Secret/);
    assert.doesNotMatch(replies.join(), /hush/);
  },
);

consoleTest(
  "activities are linked by mouse, added to containers and removed",
  existing,
  async ({ page, server, open }) => {
    await open("pipelines/Load/edit");
    const node = (name: string) => page.locator(".activity", { has: page.getByTitle(name, { exact: true }) });
    await node("Read")
      .getByTitle("On completion")
      .dragTo(node("Each").locator(".activity-entry"), { force: true, steps: 5 });
    await choose(page, "Each");
    await checkScreen(page, "editor-container");
    await addScript(page, "Inner", "Add Script inside");
    await field(page, "Connection").selectOption("Warehouse");
    await typeSql(page, "SELECT ");
    await button(page, "Add dynamic content").click();
    await button(page, "item()").click();
    await choose(page, "Read");
    await button(page, "Delete activity").click();
    await button(page, "2 errors").click();
    await page.getByText("no activity is named 'Read'").first().waitFor();
    await checkScreen(page, "editor-problems");
    await button(page, "Undo").click();
    await choose(page, "Secret");
    await button(page, "Delete activity").click();
    await save(page);

    const each = get(await activitiesIn(server, file), 1);
    assert.deepEqual(get(each, "dependsOn"), after("Read", "Completed").dependsOn);
    assert.deepEqual(get(each, "typeProperties", "activities", 0), wait("Pause", 0));
    assert.deepEqual(
      get(each, "typeProperties", "activities", 1, "typeProperties", "scripts", 0, "text"),
      expression("SELECT @{item()}"),
    );
  },
);

consoleTest("a save that fails or conflicts loses no typing", existing, async ({ page, server, open, allow }) => {
  allow(/status of 409|ERR_FAILED/);
  await open("pipelines/Load/edit?activity=Read");
  await typeSql(page, "SELECT 'mine'");
  await page.getByRole("link", { name: "Monitor" }).click();
  await button(dialog(page, "Discard your changes?"), "Keep editing").click();

  await page.route("**/source", (route) => route.abort(), { times: 1 });
  await button(page, "Save").click();
  await page.getByText("Pipelark does not answer").waitFor();
  const theirs = (await read(server, file)).replace("kept", "theirs");
  await writeFile(path.join(server.folder, file), theirs);
  await button(page, "Try again").click();
  await page.getByText("has changed since it was opened").waitFor();
  await checkScreen(page, "editor-conflict");
  assert.equal(await read(server, file), theirs);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download mine").click()]);
  assert.match(await text(await download.createReadStream()), /SELECT 'mine'/);

  await button(page, "Overwrite the file").click();
  await page.getByText(/^Saved in/).waitFor();
  assert.match(await read(server, file), /SELECT 'mine'[^]*hush/);

  await writeFile(path.join(server.folder, file), theirs);
  await typeSql(page, "SELECT 'again'");
  await button(page, "Save").click();
  await button(page, "Discard mine and reload").click();
  await field(page, "SQL of block 1").getByText("theirs").waitFor();
});

consoleTest("what is typed during a save is kept", existing, async ({ page, server, open }) => {
  await open("pipelines/Load/edit?activity=Read");
  await typeSql(page, "SELECT 1");
  const typed = Promise.withResolvers<undefined>();
  await page.route("**/source", (route) => typed.promise.then(() => route.continue()), { times: 1 });
  const reply = page.waitForResponse("**/source");
  await page.keyboard.press("ControlOrMeta+s");
  await page.keyboard.type("23");
  typed.resolve(undefined);
  await reply;
  await save(page);
  assert.match(await read(server, file), /"SELECT 123"/);
});

consoleTest(
  "a draft with the masks of an earlier server is still saved",
  existing,
  async ({ page, server, open, allow }) => {
    allow(/status of 400/);
    await page.route(
      "**/source",
      async (route) => {
        const response = await route.fetch();
        await route.fulfill({
          response,
          body: (await response.text()).replace(/\*:[0-9a-f]{16}/, "*:0123456789abcdef"),
        });
      },
      { times: 1 },
    );
    await open("pipelines/Load/edit?activity=Read");
    await typeSql(page, "SELECT 'mine'");
    await save(page);
    assert.match(await read(server, file), /SELECT 'mine'[^]*hush/);
  },
);

consoleTest("signing out asks before it discards typing", existing, async ({ page, server, open, allow }) => {
  allow(/status of 401/);
  await open("pipelines/Load/edit?activity=Read");
  await typeSql(page, "SELECT 'mine'");
  const asked = page.waitForEvent("dialog").then((question) => question.dismiss());
  await button(page, "Sign out").click();
  await asked;
  await page.getByLabel("Token").fill(server.token);
  await button(page, "Sign in").click();
  await button(page, "Save").click();
  await page.getByText(/^Saved in/).waitFor();
  assert.match(await read(server, file), /SELECT 'mine'/);
});

consoleTest("Ctrl-Z puts nothing of a deleted block into the next", existing, async ({ page, open }) => {
  await open("pipelines/Load/edit?activity=Read");
  const first = field(page, "SQL of block 1");
  await first.press("ControlOrMeta+End");
  await first.press("Backspace");
  await button(page, "Add block").click();
  await typeSql(block(page, 2), "SELECT 2");
  await button(page, "Delete block 1").click();
  await first.press("x");
  for (let i = 0; i < 2; i++) await first.press("ControlOrMeta+z");
  assert.equal(await first.innerText(), "SELECT 2");
});

const awkward = "a/b %2F 50% #é";

consoleTest(
  "the address follows the chosen activity, whatever the names hold",
  factoryOf({ [awkward]: { activities: [script("Read", "SELECT 'one'"), script("c&d #", "SELECT 'two'")] } }),
  async ({ page, open }) => {
    await open();
    await page.getByRole("link", { name: awkward, exact: true }).click();
    await choose(page, "Read");
    await page.getByRole("link", { name: "Edit" }).click();
    await field(page, "SQL of block 1").getByText("one").waitFor();
    await choose(page, "c&d #");
    await page.waitForURL(/activity=c/);
    await page.reload();
    await field(page, "SQL of block 1").getByText("two").waitFor();
  },
);

const fabric = { "Old.DataPipeline/pipeline-content.json": { properties: { activities: [] } } };

consoleTest(
  "a Fabric activity names its connection in Fabric's way",
  { files: fabric },
  async ({ page, server, open }) => {
    await open();
    await createPipeline(page, "New");
    await addScript(page, "Read");
    await newConnection(page, "New connection", "9b351899-0000-4e00-bc48-200a2c287f4c");
    await typeSql(page, "SELECT 1 AS n");
    await button(page, "Save and run").click();
    assert.deepEqual(rowsOf((await finishRun(page, server)).Read), [[{ n: 1 }]]);
    const activity = get(await activitiesIn(server, "New.DataPipeline/pipeline-content.json"), 0);
    assert.deepEqual(get(activity, "externalReferences"), { connection: "9b351899-0000-4e00-bc48-200a2c287f4c" });
    assert.equal(get(activity, "linkedServiceName"), undefined);
  },
);

consoleTest(
  "a file with errors is saved, and its last good version is not run from here",
  factoryOf({ Load: { activities: [script("Read", "SELECT 1")] } }),
  async ({ page, open }) => {
    await open("pipelines/Load/edit?activity=Read");

    await typeSql(page, "SELECT @{nonsense(}");
    await button(page, "Save and run").click();
    await page.getByText("The saved file has errors").waitFor();
    assert.ok(await button(page, "Run").isDisabled());
  },
);
