// Where a task from Pi runs, and with what.

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
// Pi's first name, which both it and its successor resolve.
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import { visible } from "./task.ts";
import type { Place } from "./tasks.ts";

function isDirectory(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** `remark` is for the agent, if the task does not run where it will think. */
export function placeOf(present: string, given: string | undefined): Place & { remark: string } {
  // As in Pi's shell tool, which finds the rg and fd that Pi has fetched.
  const PATH = [join(getAgentDir(), "bin"), process.env.PATH].filter(Boolean).join(delimiter);
  const env = { ...process.env, PATH };
  const cwd = resolve(present, (given ?? "").replace(/^~(?=\/|$)/, homedir));
  if (isDirectory(cwd)) return { cwd, env, remark: "" };
  if (given) throw new Error(`The cwd ${visible(cwd)} is not a directory`);
  // Not the parent or the home, where a command meant for the lost folder could do harm.
  const remark = "\nThe working directory no longer exists, so it ran in /. Give cwd.";
  return { cwd: "/", env, remark };
}
