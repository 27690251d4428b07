// What browser tests use:
//
//   consoleTest("lists pipelines", { example: "employees" }, async ({ page, open }) => {
//     await open("pipelines");
//     await page.getByRole("link", { name: "Employees" }).waitFor();
//     await checkScreen(page, "pipelines");
//   });
import axe from "axe-core";
import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { launch, newProfile } from "./browser.ts";
import { serve, type Factory, type Server } from "./server.ts";

export type { Factory, Server };

export interface Session {
  page: Page;
  server: Server;
  /** Goes to an address of the console, such as "runs?status=Failed", signed in. */
  open: (address?: string, token?: string) => Promise<void>;
  /** Lets a fault pass. Chromium logs each refused call as an error, such as /status of 409/. */
  allow: (fault: RegExp) => void;
}

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

const screenshots = process.env.PIPELARK_SCREENSHOTS;

/** A test with a server and a profile of its own. It fails on any fault that it has not allowed. */
export function consoleTest(name: string, factory: Factory, body: (session: Session) => Promise<void>) {
  test(name, async (t) => {
    const server = await serve(factory);
    t.after(server.stop);
    const { context, faults } = await newProfile(await (browser ??= launch()), server.origin);
    const page = await context.newPage();
    const allowed: RegExp[] = [];
    const open = async (address = "", token = server.token) => {
      await page.goto(`${address || "."}#token=${token}`);
    };
    try {
      await body({ page, server, open, allow: (fault) => allowed.push(fault) });
      assert.deepEqual(
        faults.filter((fault) => !allowed.some((pattern) => pattern.test(fault))),
        [],
      );
    } catch (failure) {
      for (const fault of faults) t.diagnostic(fault);
      if (screenshots) await page.screenshot({ path: path.join(screenshots, "failure.png") });
      throw failure;
    } finally {
      await context.close();
    }
  });
}

/** Fails on a serious accessibility finding in either theme. With PIPELARK_SCREENSHOTS it saves both there. */
export async function checkScreen(page: Page, name: string) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    if (screenshots) await page.screenshot({ path: path.join(screenshots, `${name}-${colorScheme}.png`) });
    const { violations } = await page.evaluate<axe.AxeResults>(
      `axe.run({ resultTypes: ["violations"], preload: false })`,
    );
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary ?? ""}`));
    assert.deepEqual(serious, [], `accessibility of ${name} in the ${colorScheme} theme`);
  }
}
