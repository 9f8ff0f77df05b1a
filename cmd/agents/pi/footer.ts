import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { CommandError, call } from "./executables.ts";
import type { Status, Task } from "./task.ts";

const STATUSES: Status[] = ["running", "completed", "failed", "killed"];

function countsText(tasks: Task[]): string | undefined {
  // A failure that has been run again counts as its successor does.
  const current = tasks.filter((task) => !task.rerunAs || task.status === "completed");
  const counts = STATUSES.flatMap((status) => {
    const count = current.filter((task) => task.status === status).length;
    return count > 0 ? [`${count} ${status}`] : [];
  });
  return counts.length > 0 ? `bg: ${counts.join(", ")}` : undefined;
}

/** Waits under another name, since the owner's own wait would count as delivery. */
async function awaitAnyEnd(ids: string[], signal: AbortSignal): Promise<CommandError | undefined> {
  try {
    await call("bg-wait", ["--any", "--owner", "pi-onlooker", ...ids], { signal });
    return undefined;
  } catch (error) {
    if (error instanceof CommandError) return error;
    throw error;
  }
}

/** Keeps the counts of running and recent tasks in Pi's footer. */
export class Footer {
  private watch = new AbortController();
  private closed = false;

  constructor(
    private readonly owner: string,
    private readonly ui: ExtensionUIContext,
  ) {}

  /** Counts now, and again whenever one of the tasks that are running ends. */
  refresh(): void {
    if (this.closed) return;
    this.watch.abort();
    this.watch = new AbortController();
    const { signal } = this.watch;
    this.follow(signal).catch((error: Error) => {
      if (!signal.aborted) this.ui.setStatus("bg", `bg: ${error.message}`);
    });
  }

  close(): void {
    this.closed = true;
    this.watch.abort();
    this.ui.setStatus("bg", undefined);
  }

  private async follow(signal: AbortSignal): Promise<void> {
    let awaited: string[] = [];
    let failure: unknown;
    for (;;) {
      const listed = await call("bg-status", ["--json", "--owner", this.owner, "--recent"]);
      const tasks: Task[] = JSON.parse(listed).tasks;
      if (signal.aborted) return;
      this.ui.setStatus("bg", countsText(tasks));
      const running = tasks.filter((task) => task.status === "running").map((task) => task.id);
      if (running.length === 0) return;
      // A wait relays the task's code, so it has itself failed only if no task has ended.
      if (failure && awaited.every((id) => running.includes(id))) throw failure;
      awaited = running;
      failure = await awaitAnyEnd(awaited, signal);
    }
  }
}
