// The steps that the tests of the editor and of the SQL scripts panel share.
import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Locator, Page } from "playwright-core";
import type { Run } from "../src/runs/attempts.ts";
import type { Server } from "./harness/index.ts";

type Scope = Page | Locator;

export const button = (scope: Scope, name: string) => scope.getByRole("button", { name, exact: true });
export const field = (scope: Scope, label: string) => scope.getByLabel(label, { exact: true });
export const dialog = (page: Page, name: string) => page.getByRole("dialog", { name, exact: true });
export const block = (page: Page, number: number) => page.getByRole("region", { name: `Block ${number}` });
export const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();
export const read = (server: Server, file: string) => readFile(path.join(server.folder, file), "utf8");

/** By keyboard, which reaches an activity that the canvas has out of view. */
export const choose = (page: Page, activity: string) =>
  page.getByRole("button", { name: new RegExp(`^${activity},`) }).press("Enter");

export async function typeSql(scope: Scope, sql: string) {
  const editor = scope.getByRole("textbox", { name: /^SQL/ });
  await editor.press("ControlOrMeta+a");
  await editor.page().keyboard.insertText(sql);
}

export async function createPipeline(page: Page, name: string) {
  await page.getByRole("link", { name: "New pipeline" }).first().click();
  await field(dialog(page, "New pipeline"), "Name").fill(name);
  await button(page, "Create").click();
}

/** Adds an activity, and leaves its settings open. */
export async function addScript(page: Page, name: string, from = "Add Script") {
  await button(page, from).click();
  await field(page, "Name").fill(name);
  await tab(page, "Settings");
  await page.getByRole("button", { name: new RegExp(`^${name},`) }).waitFor();
}

/** Without a URL it takes the embedded database, or the folder. */
export async function newConnection(page: Page, from: string, name: string, url?: string) {
  await button(page, from).click();
  const form = dialog(page, "New connection");
  await field(form, "Name").fill(name);
  if (url) await field(form, "URL").fill(url);
  await button(form, "Create").click();
  await form.waitFor({ state: "detached" });
}

/** Fills in a new row of a block's grid. A value of null is treated as null. */
export async function addParameter(scope: Locator, index: number, cells: Record<string, string | null>) {
  await button(scope, "New parameter").click();
  for (const [column, text] of Object.entries(cells)) {
    const cell = field(scope, `${column} of parameter ${index}`);
    if (text === null) await field(scope, `Treat parameter ${index} as null`).check();
    else if (column === "Type" || column === "Direction") await cell.selectOption(text);
    else await cell.fill(text);
  }
}

export async function save(page: Page) {
  const reply = page.waitForResponse((response) => response.request().method() === "PUT");
  await page.keyboard.press("ControlOrMeta+s");
  await reply;
  await page.getByText(/^Saved in/).waitFor();
}

/** Confirms the Run dialog, and gives each activity's output once the run has succeeded. */
export async function finishRun(page: Page, server: Server) {
  await button(page.getByRole("dialog"), "Run").click();
  const status = page.getByRole("status", { name: "Status of the run" });
  await status.getByText(/Succeeded|Failed/).waitFor();
  const address = `/api${new URL(page.url()).pathname.replace("/console", "")}`;
  const run = await server.api<Run>("GET", address);
  if (run.status !== "Succeeded") throw new Error(run.message);
  const outputs = run.attempts.map(async ({ activityName, activityRunId }) => {
    const { output } = await server.api<{ output: unknown }>("GET", `${address}/activities/${activityRunId}`);
    return [activityName, output] as const;
  });
  return Object.fromEntries(await Promise.all(outputs)) as Record<string, ScriptOutput | undefined>;
}

interface ScriptOutput {
  resultSets: { rows: unknown[] }[];
  recordsAffected: number;
  outputParameters: unknown;
  outputLogs: string;
  outputLogsLocation: string;
}

export const rowsOf = (output?: ScriptOutput) => output?.resultSets.map(({ rows }) => rows);
