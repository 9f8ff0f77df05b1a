// Knows nothing of Pi, and neither does what it imports: the opencode plugin uses it too.

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { call, locate, readLines, succeeded } from "./executables.ts";
import type { Task } from "./task.ts";

export interface Notification {
  task: Task;
  /** For the model: the XML, and then the last lines of a task that failed. */
  text: string;
  trigger: boolean;
  /** Whether the host was asked to take it. */
  sent?: boolean;
}

/** An owner's notifications, from their claim until the model has them. */
export class Inbox {
  readonly held = new Map<string, Notification>();
  private reader: ChildProcess | undefined;
  private writes: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(
    private readonly owner: string,
    private readonly onArrival: () => void,
    private readonly warn: (message: string) => void,
  ) {}

  /** Takes those that are pending now. */
  async catchUp(): Promise<void> {
    const lines = await call("bg-inbox", [...this.reading(), "--peek", "--timeout", "2s"]);
    this.hold(lines.split("\n").slice(0, -1));
  }

  /** Takes them as they come, unless that is under way. */
  follow(): void {
    if (this.reader || this.closed) return;
    this.read().catch((error: Error) => {
      this.reader = undefined;
      if (this.closed) return;
      this.warn(`Notifications have stopped until the next task or turn: ${error.message}`);
    });
  }

  /** The agent may have waited for a task meanwhile. This blocks, so that the host stays as it is. */
  dropDelivered(): void {
    if (this.held.size === 0) return;
    const args = ["--peek", "--timeout", "1s", "--owner", this.owner];
    const { status, stdout } = spawnSync(locate("bg-inbox"), args, { encoding: "utf8" });
    if (status !== 0) return;
    const pending = new Set(stdout.split("\n").map((line) => line.split(" ", 1)[0]));
    for (const id of this.held.keys()) if (!pending.has(id)) this.held.delete(id);
  }

  /** Passes over the IDs that are not held. */
  acknowledge(ids: string[]): void {
    const held = ids.filter((id) => this.held.delete(id));
    if (held.length > 0) this.write(["--ack", ...held]);
  }

  recordFailure(id: string, message: string): void {
    this.warn(message);
    this.write(["--nack", message, id]);
  }

  /** What is not acknowledged stays pending in the store. */
  async close(): Promise<void> {
    this.closed = true;
    await this.writes;
    this.reader?.kill();
  }

  private reading(): string[] {
    return ["--json", "--with-output", "--owner", this.owner];
  }

  private hold(lines: string[]): void {
    for (const line of lines) {
      const { task, content, outputTail, trigger } = JSON.parse(line);
      const text = outputTail ? `${content}\n${outputTail}` : content;
      if (!this.held.has(task.id)) this.held.set(task.id, { task, text, trigger });
    }
  }

  private async read(): Promise<void> {
    const reader = spawn(locate("bg-inbox"), [...this.reading(), "--follow", "--hold"]);
    this.reader = reader;
    readLines(reader.stdout, (lines) => {
      this.hold(lines);
      this.onArrival();
    });
    await succeeded("bg-inbox", reader);
  }

  private write(args: string[]): void {
    this.writes = this.writes
      .then(() => call("bg-inbox", args))
      .catch((error: Error) => this.warn(error.message));
  }
}
