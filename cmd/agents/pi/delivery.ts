// A notification is held until the agent is idle, added to the session, and acknowledged only once
// the model has answered after it. It never enters Pi's own queue of follow-ups, which an abort may
// empty without a word. The session's entries are the only record, so all this survives a crash.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Inbox } from "./inbox.ts";
import { stoppedByShutdown, stoppedLine } from "./shutdown.ts";
import type { Alert, Task } from "./task.ts";

export const NOTIFICATION_TYPE = "background-task-notification";
const STOPPED_TYPE = "background-tasks-stopped";

/** The `details` of a notification's message. */
export interface NotificationDetails {
  task: Task;
  /** Only for an alert. */
  alert?: Alert & { key: string };
}

export class Delivery {
  private readonly inbox: Inbox;
  private nextPass: NodeJS.Immediate | undefined;
  private closed = false;

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly context: ExtensionContext,
    private readonly owner: string,
    onArrival: () => void,
  ) {
    const arrived = () => {
      this.review();
      onArrival();
    };
    this.inbox = new Inbox(owner, arrived, (message) => {
      if (!this.closed) context.ui.notify(`bg: ${message}`, "warning");
    });
  }

  follow(): void {
    this.inbox.follow();
  }

  /** Adds the pending notifications to the session, and starts no turn. */
  async addPending(): Promise<void> {
    await this.inbox.catchUp();
    this.sendHeld(false);
  }

  /** Names the tasks that an earlier shutdown stopped, each once. */
  async addStopped(): Promise<void> {
    const stopped = await stoppedByShutdown(this.owner);
    const named = this.context.sessionManager.getEntries().flatMap((entry) => {
      const ours = entry.type === "custom_message" && entry.customType === STOPPED_TYPE;
      return ours ? (entry.details as string[]) : [];
    });
    const fresh = stopped.filter(({ id }) => !named.includes(id));
    if (fresh.length === 0) return;
    const details = fresh.map(({ id }) => id);
    const content = stoppedLine(fresh);
    this.pi.sendMessage({ customType: STOPPED_TYPE, content, display: true, details });
  }

  /** Call when the model may have answered, or Pi become idle. Both follow the events that tell. */
  review(): void {
    if (this.closed || this.inbox.held.size === 0) return;
    this.nextPass ??= setImmediate(() => {
      this.nextPass = undefined;
      this.inbox.acknowledge(this.idsInSession().answered);
      if (!this.context.hasUI || !this.context.isIdle()) return;
      this.inbox.dropDelivered();
      this.sendHeld(true);
    });
  }

  async close(): Promise<void> {
    clearImmediate(this.nextPass);
    this.inbox.acknowledge(this.idsInSession().answered);
    this.closed = true;
    await this.inbox.close();
  }

  /** Lets only the last start a turn, so that one turn sees them all. */
  private sendHeld(mayWake: boolean): void {
    const { added } = this.idsInSession();
    const batch = [...this.inbox.held.values()].filter(({ key }) => !added.includes(key));
    const wakes = mayWake && batch.some(({ trigger }) => trigger);
    for (const notification of batch) {
      const { key, task, alert, text } = notification;
      const details = alert ? { task, alert: { ...alert, key } } : { task };
      // Pi reports no failure. The only sign is that it is idle again, and lacks the message.
      if (notification.sent) this.recordFailure(key, "it did not keep the message");
      try {
        this.pi.sendMessage<NotificationDetails>(
          { customType: NOTIFICATION_TYPE, content: text, display: true, details },
          { deliverAs: "followUp", triggerTurn: wakes && notification === batch.at(-1) },
        );
        notification.sent = true;
      } catch (error) {
        notification.sent = false;
        this.recordFailure(key, error instanceof Error ? error.message : String(error));
      }
    }
  }

  /** Of the notifications on the present branch: all, and those that an answer follows. */
  private idsInSession(): { added: string[]; answered: string[] } {
    const added: string[] = [];
    let answered = 0;
    for (const entry of this.context.sessionManager.getBranch()) {
      if (entry.type === "custom_message" && entry.customType === NOTIFICATION_TYPE) {
        const details = entry.details as Partial<NotificationDetails> | undefined;
        added.push(details?.alert?.key ?? details?.task?.id ?? "");
      } else if (entry.type === "message" && entry.message.role === "assistant") {
        if (!["error", "aborted"].includes(entry.message.stopReason)) answered = added.length;
      }
    }
    return { added, answered: added.slice(0, answered) };
  }

  private recordFailure(key: string, cause: string): void {
    this.inbox.recordFailure(key, `Cannot send the notification of ${key} to Pi: ${cause}`);
  }
}
