// Measures how long a run of 10,000 activity runs takes to open: from asking for its address, with an empty
// cache, until its graph and timeline are painted. Prints {"activityRuns", "medianMs", "samplesMs"}.
import { factoryOf, finishedRun, tenThousand } from "../test/factories.ts";
import { launch, newProfile } from "../test/harness/browser.ts";
import { serve } from "../test/harness/server.ts";

const samples = 7;

const drawn = () => Boolean(document.querySelector(".activity") && document.querySelector(".timeline-track"));
const nextPaint = () =>
  new Promise<number>((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));

await using browser = await launch();
await using cleanUp = new AsyncDisposableStack();
const server = await serve(factoryOf({ Large: tenThousand }));
cleanUp.defer(server.stop);
const run = await finishedRun(server, "Large");

const samplesMs: number[] = [];
for (let i = 0; i < samples; i++) {
  const { context, faults } = await newProfile(browser, server.origin);
  const page = await context.newPage();
  await page.goto(`runs/${run.runId}#token=${server.token}`, { waitUntil: "commit" });
  await page.waitForFunction(drawn);
  samplesMs.push(Math.round(await page.evaluate(nextPaint)));
  await context.close();
  if (faults.length > 0) throw new Error(faults.join("\n"));
}
const medianMs = samplesMs.toSorted((a, b) => a - b)[Math.floor(samples / 2)];
console.log(JSON.stringify({ activityRuns: run.attempts.length, medianMs, samplesMs }));
