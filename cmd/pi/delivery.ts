// A notification is claimed by `bg-inbox --hold`, kept here until the agent is idle, sent, and
// acknowledged only once it is among the session's entries. It never enters Pi's own queue of
// follow-ups, which an abort may empty without a word.

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { call, locate, succeeded } from "./executables.ts";
import type { Task } from "./task.ts";

export const NOTIFICATION_TYPE = "background-task-notification";

/** The `details` of a notification's message. */
export interface NotificationDetails {
  task: Task;
}

interface Notification extends NotificationDetails {
  content: string;
  trigger: boolean;
  sent?: boolean;
}

export class Delivery {
  private readonly held = new Map<string, Notification>();
  private reader: ChildProcess | undefined;
  private nextPass: NodeJS.Immediate | undefined;
  private writes: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly context: ExtensionContext,
    private readonly owner: string,
    private readonly onArrival: () => void,
  ) {}

  /** Starts reading the inbox, unless that is under way. */
  follow(): void {
    if (this.reader || this.closed) return;
    this.read().catch((error: Error) => {
      this.reader = undefined;
      this.warn(`Notifications have stopped until the next task or turn: ${error.message}`);
    });
  }

  /** Call when Pi may have taken a message, or become idle. Both follow the events that tell. */
  review(): void {
    if (this.closed || this.held.size === 0) return;
    this.nextPass ??= setImmediate(() => {
      this.nextPass = undefined;
      this.acknowledgeReceived();
      if (!this.context.isIdle()) return;
      this.dropDelivered();
      this.sendHeld();
      this.acknowledgeReceived();
    });
  }

  /** What Pi has not taken stays pending in the store. */
  async close(): Promise<void> {
    clearImmediate(this.nextPass);
    this.acknowledgeReceived();
    this.closed = true;
    await this.writes;
    this.reader?.kill();
  }

  private async read(): Promise<void> {
    const args = ["--follow", "--json", "--hold", "--owner", this.owner];
    const reader = spawn(locate("bg-inbox"), args);
    this.reader = reader;
    // Not readline, which in some versions also ends a line at U+2028.
    let unfinished = "";
    reader.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        const notification: Notification = JSON.parse(line);
        if (!this.held.has(notification.task.id)) this.held.set(notification.task.id, notification);
      }
      this.review();
      this.onArrival();
    });
    await succeeded("bg-inbox", reader);
  }

  /** The agent may have run bg-wait meanwhile. This blocks, so that Pi is still idle after it. */
  private dropDelivered(): void {
    if (this.held.size === 0) return;
    const args = ["--peek", "--timeout", "1s", "--owner", this.owner];
    const { status, stdout } = spawnSync(locate("bg-inbox"), args, { encoding: "utf8" });
    if (status !== 0) return;
    const pending = new Set(stdout.split("\n").map((line) => line.split(" ", 1)[0]));
    for (const id of this.held.keys()) if (!pending.has(id)) this.held.delete(id);
  }

  /** Sends all, and lets only the last start a turn, so that one turn sees them all. */
  private sendHeld(): void {
    const batch = [...this.held.values()];
    const wakes = batch.some((notification) => notification.trigger);
    for (const notification of batch) {
      const { task, content } = notification;
      // Pi reports no failure. The only sign is that it is idle again, and lacks the message.
      if (notification.sent) this.recordFailure(task, "it did not keep the message");
      try {
        this.pi.sendMessage<NotificationDetails>(
          { customType: NOTIFICATION_TYPE, content, display: true, details: { task } },
          { deliverAs: "followUp", triggerTurn: wakes && notification === batch.at(-1) },
        );
        notification.sent = true;
      } catch (error) {
        notification.sent = false;
        this.recordFailure(task, error instanceof Error ? error.message : String(error));
      }
    }
  }

  /** Also finds those that an earlier run of Pi took, and died before acknowledging. */
  private acknowledgeReceived(): void {
    const received: string[] = [];
    for (const entry of this.held.size > 0 ? this.context.sessionManager.getEntries() : []) {
      if (entry.type !== "custom_message" || entry.customType !== NOTIFICATION_TYPE) continue;
      const id = (entry.details as Partial<NotificationDetails> | undefined)?.task?.id;
      if (id && this.held.delete(id)) received.push(id);
    }
    if (received.length > 0) this.write(["--ack", ...received]);
  }

  private recordFailure(task: Task, cause: string): void {
    const message = `Cannot send the notification of ${task.id} to Pi: ${cause}`;
    this.warn(message);
    this.write(["--nack", message, task.id]);
  }

  private write(args: string[]): void {
    this.writes = this.writes
      .then(() => call("bg-inbox", args))
      .catch((error: Error) => this.warn(error.message));
  }

  private warn(message: string): void {
    if (!this.closed) this.context.ui.notify(`bg: ${message}`, "warning");
  }
}
