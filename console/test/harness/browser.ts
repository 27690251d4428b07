// Opens Chromium, and notes whatever a page should never do.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { chromium, type Browser, type BrowserContext } from "playwright-core";

function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => path.join(folder, name)),
  );
  const found = process.env.PIPELARK_CHROMIUM ?? onPath.find((file) => existsSync(file));
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set PIPELARK_CHROMIUM to its path.");
  return found;
}

export const launch = () =>
  chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });

/** A fresh profile. `faults` collects errors, which include policy violations, and requests to other hosts. */
export async function newProfile(browser: Browser, origin: string) {
  const context = await browser.newContext({
    baseURL: `${origin}/console/`,
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    timezoneId: "UTC",
    reducedMotion: "reduce",
  });
  context.setDefaultTimeout(Number(process.env.PIPELARK_TEST_PATIENCE_MS ?? 60_000));

  const faults: string[] = [];
  context.on("weberror", (failure) => faults.push(failure.error().stack ?? failure.error().message));
  context.on("console", (message) => {
    if (message.type() === "error") faults.push(`${message.text()} (${message.location().url})`);
  });
  context.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) faults.push(`a request to another host: ${request.url()}`);
  });
  if (process.env.PIPELARK_CONSOLE_DIST) await swapBuild(context, origin, process.env.PIPELARK_CONSOLE_DIST);
  return { context, faults };
}

/** Serves another build in place of the binary's, under the binary's own headers. */
async function swapBuild(context: BrowserContext, origin: string, dist: string) {
  // Playwright does not route what a redirect leads to.
  const redirect = `<script>location.replace("/console/" + location.hash)</script>`;
  await context.route(`${origin}/`, (route) => route.fulfill({ contentType: "text/html", body: redirect }));
  await context.route(`${origin}/console/**`, async (route) => {
    const asset = /^\/console\/(assets\/.+)/.exec(new URL(route.request().url()).pathname)?.[1];
    if (asset) return route.fulfill({ path: path.join(dist, asset) });
    const response = await route.fetch();
    const nonce = /'nonce-(\w+)'/.exec(response.headers()["content-security-policy"] ?? "")?.[1] ?? "";
    const page = await readFile(path.join(dist, "index.html"), "utf8");
    return route.fulfill({ response, body: page.replaceAll("STYLE_NONCE", nonce) });
  });
}
