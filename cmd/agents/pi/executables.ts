import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { accessSync, constants, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

/** An executable ended with a failure. The message is what it said. */
export class CommandError extends Error {}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findOnPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** One of bg's executables: on PATH, or in the prefix whose share/bg/pi holds this file. */
export function locate(name: string): string {
  const beside = join(realpathSync(fileURLToPath(import.meta.url)), "../../../../bin", name);
  const path = findOnPath(name) ?? (isExecutable(beside) ? beside : undefined);
  if (!path) throw new Error(`Cannot run ${name}: it is neither on PATH nor at ${beside}`);
  return path;
}

/** Resolves when the process succeeds. Otherwise rejects, with its stderr if it has any. */
export function succeeded(name: string, child: ChildProcessWithoutNullStreams): Promise<void> {
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    said += text;
  });
  return new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, signal) => {
      const message = said.replace(`${name}: `, "").trim();
      if (code === 0) resolve();
      else reject(new CommandError(message || `${name} ended with ${signal ?? `code ${code}`}`));
    });
  });
}

/** Not readline, which in some versions also ends a line at U+2028. */
export function readLines(stream: Readable, take: (lines: string[]) => void): void {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    take(lines);
  });
}

/** Runs one of bg's executables to its end, and returns its stdout. */
export async function call(
  name: string,
  args: string[],
  { input, ...options }: { input?: string; signal?: AbortSignal; cwd?: string } = {},
): Promise<string> {
  const child = spawn(locate(name), args, options);
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    output += text;
  });
  // One that refuses its arguments reads no input, and its own message says more than EPIPE.
  child.stdin.on("error", () => {}).end(input);
  await succeeded(name, child);
  return output;
}
