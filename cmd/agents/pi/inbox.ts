// Knows nothing of Pi, and neither does what it imports: the opencode plugin uses it too.

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { call, locate, readLines, succeeded } from "./executables.ts";
import type { Alert, Task } from "./task.ts";

export interface Notification {
  /** The task's ID for its end, and ID.N for an alert. */
  key: string;
  task: Task;
  alert?: Alert;
  /** For the model: the XML, and then the task's last lines or the alert's text. */
  text: string;
  trigger: boolean;
  /** Whether the host was asked to take it. */
  sent?: boolean;
}

/** An owner's notifications and alerts, by key, from their claim until the model has them. */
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
    const args = ["--json", "--peek", "--timeout", "1s", "--owner", this.owner];
    const options = { encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY } as const;
    const { status, stdout } = spawnSync(locate("bg-inbox"), args, options);
    if (status !== 0) return;
    const lines = stdout.split("\n").slice(0, -1);
    const pending = new Set(lines.map((line) => JSON.parse(line).key));
    for (const key of this.held.keys()) if (!pending.has(key)) this.held.delete(key);
  }

  /** Passes over the keys that are not held. */
  acknowledge(keys: string[]): void {
    const held = keys.filter((key) => this.held.delete(key));
    if (held.length > 0) this.write(["--ack", ...held]);
  }

  recordFailure(key: string, message: string): void {
    this.warn(message);
    this.write(["--nack", message, key]);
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
      const { key, task, alert, content, outputTail, trigger } = JSON.parse(line);
      const text = outputTail ? `${content}\n${outputTail}` : content;
      if (!this.held.has(key)) this.held.set(key, { key, task, alert, text, trigger });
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
