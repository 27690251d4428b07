// Fails unless the committed build and API types are what the source gives.
import { glob, mkdtempDisposable, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { build } from "vite";
import { generateTypes, typesFile } from "./types.ts";

const root = path.resolve(import.meta.dirname, "..");

async function contents(folder: string) {
  const files = new Map<string, Buffer>();
  for await (const name of glob("**/*.*", { cwd: folder })) files.set(name, await readFile(path.join(folder, name)));
  return files;
}

function expectCurrent(committed: unknown, fresh: unknown, advice: string) {
  if (isDeepStrictEqual(committed, fresh)) return;
  console.error(advice);
  process.exitCode = 1;
}

expectCurrent(
  await readFile(typesFile, "utf8"),
  await generateTypes(),
  "The API's types are out of date: run `npm run types` in console/.",
);

await using fresh = await mkdtempDisposable(path.join(tmpdir(), "pipelark-dist-"));
await build({ root, logLevel: "warn", build: { outDir: fresh.path } });
expectCurrent(
  await contents(path.join(root, "../internal/console/dist")),
  await contents(fresh.path),
  "internal/console/dist is out of date: run `npm run build` in console/.",
);
