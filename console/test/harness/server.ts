// Starts `pipelark serve` on a folder of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

export const repository = path.resolve(import.meta.dirname, "../../..");

export interface Factory {
  /** A folder of examples/ to start from. */
  example?: string;
  /** Contents by path. Anything but a string is written as JSON. */
  files?: Record<string, unknown>;
  args?: string[];
  env?: Record<string, string>;
}

export type Server = Awaited<ReturnType<typeof serve>>;

let binary = process.env.PIPELARK_BINARY;

/** The binary that PIPELARK_BINARY names, or else one built from this checkout. */
export function pipelark(): string {
  if (binary) return binary;
  const folder = path.join(repository, ".tools", "bin");
  execFileSync("go", ["build", "-o", folder + path.sep, "./cmd/pipelark"], { cwd: repository, stdio: "inherit" });
  return (binary = path.join(folder, "pipelark"));
}

async function makeFolder({ example, files = {} }: Factory) {
  const folder = path.join(await mkdtemp(path.join(tmpdir(), "pipelark-console-")), example ?? "factory");
  await mkdir(folder);
  if (example) {
    const filter = (file: string) => !/\.pipelark$|\.db/.test(path.basename(file));
    await cp(path.join(repository, "examples", example), folder, { recursive: true, filter });
  }
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

export async function serve(factory: Factory = {}) {
  const folder = await makeFolder(factory);
  const child = spawn(pipelark(), ["serve", folder, "--listen", "127.0.0.1:0", ...(factory.args ?? [])], {
    env: { ...process.env, PIPELARK_TOKEN: "", ...factory.env },
  });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (chunk) => (log += String(chunk)));

  async function stop() {
    child.kill("SIGKILL"); // SIGTERM would wait for the runs in progress
    await closed;
    await rm(path.dirname(folder), { recursive: true, force: true });
  }

  for await (const line of createInterface(child.stdout)) {
    const [link, origin, token] = /(http:\/\/127\.0\.0\.1:\d+)\/\S*#token=(\S+)/.exec(line) ?? [];
    if (!link || !origin || !token) continue;
    child.stdout.resume();

    /** Calls the API, and fails unless the call succeeds. */
    const api = async <T = unknown>(method: string, address: string, body?: unknown): Promise<T> => {
      const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
      const reply = await fetch(origin + address, { method, headers, body: JSON.stringify(body) });
      const text = await reply.text();
      if (!reply.ok) throw new Error(`${method} ${address}: ${reply.status} ${text}`);
      return JSON.parse(text || "null") as T;
    };
    return { folder, link, origin, token, api, stop };
  }
  await stop();
  throw new Error(`pipelark serve printed no link:\n${log}`);
}
