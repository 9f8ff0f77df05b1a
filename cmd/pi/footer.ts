import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { Status, Task } from "./task.ts";
import type { Tasks } from "./tasks.ts";

const STATUSES: Status[] = ["running", "completed", "failed", "killed"];

function countsText(tasks: Task[]): string | undefined {
  const counts = STATUSES.flatMap((status) => {
    const count = tasks.filter((task) => task.status === status).length;
    return count > 0 ? [`${count} ${status}`] : [];
  });
  return counts.length > 0 ? `bg: ${counts.join(", ")}` : undefined;
}

/** Keeps the counts of running and recent tasks in Pi's footer. */
export class Footer {
  private watch = new AbortController();
  private closed = false;

  constructor(
    private readonly tasks: Tasks,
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
      const tasks = await this.tasks.current();
      if (signal.aborted) return;
      this.ui.setStatus("bg", countsText(tasks));
      const running = tasks.filter((task) => task.status === "running").map((task) => task.id);
      if (running.length === 0) return;
      // A wait relays the task's code, so it has itself failed only if no task has ended.
      if (failure && awaited.every((id) => running.includes(id))) throw failure;
      awaited = running;
      failure = await this.tasks.awaitAnyEnd(awaited, signal);
    }
  }
}
