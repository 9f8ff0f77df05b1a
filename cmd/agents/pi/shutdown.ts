// Knows nothing of Pi, and neither does what it imports: the opencode plugin uses it too.

import { call } from "./executables.ts";
import { type Task, visible } from "./task.ts";

const MOST_NAMED = 8;

/** Stops the owner's tasks, but for those that persist. */
export async function shutDown(owner: string): Promise<void> {
  await call("bg-kill", ["--owner", owner, "--shutdown"]);
}

export async function stoppedByShutdown(owner: string): Promise<Task[]> {
  const listed = await call("bg-status", ["--json", "--owner", owner, "--status", "killed"]);
  const tasks: Task[] = JSON.parse(listed).tasks;
  return tasks.filter(({ reason }) => reason === "shutdown");
}

export function stoppedLine(tasks: Task[]): string {
  const names = tasks.slice(0, MOST_NAMED).map(({ id, name }) => `${id} "${visible(name)}"`);
  if (tasks.length > MOST_NAMED) names.push(`and ${tasks.length - MOST_NAMED} more`);
  return `These background tasks were stopped when this conversation was left: ${names.join(", ")}.`;
}
