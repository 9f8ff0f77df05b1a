import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Delivery } from "./delivery.ts";
import { Footer } from "./footer.ts";
import { placeOf } from "./place.ts";
import { type Task, visible } from "./task.ts";
import { type LaunchOptions, Tasks, type Work } from "./tasks.ts";

const LONGEST_WAIT_SECONDS = 365 * 24 * 3600;

export type ConversationOf = (context: ExtensionContext) => Conversation;

interface Request extends LaunchOptions {
  cwd?: string;
  waitSeconds?: number;
}

/** The background tasks of one Pi session, from its start to its shutdown. */
export class Conversation {
  readonly tasks: Tasks;
  readonly delivery: Delivery;
  private readonly footer: Footer;
  private readonly id: string;
  private begun: Promise<void> | undefined;

  constructor(
    pi: ExtensionAPI,
    private readonly context: ExtensionContext,
  ) {
    this.id = context.sessionManager.getSessionId();
    // So that a bg-run in Pi's own shell tool has the same owner, and not an enclosing agent.
    delete process.env.CLAUDE_CODE_SESSION_ID;
    delete process.env.CODEX_THREAD_ID;
    process.env.PI_SESSION_ID = this.id;
    this.tasks = new Tasks(process.env.BG_OWNER?.trim() || this.id);
    this.footer = new Footer(this.tasks, context.ui);
    this.delivery = new Delivery(pi, context, this.tasks, () => this.footer.refresh());
  }

  /** Tells the model what happened while the conversation was away. Twice is the same as once. */
  begin(): Promise<void> {
    this.begun ??= this.catchUp()
      .catch((error: Error) => this.context.ui.notify(`bg: ${error.message}`, "warning"))
      .then(() => this.listen());
    return this.begun;
  }

  /** Starts delivery and the footer, or brings them up to date. */
  listen(): void {
    // With a single prompt Pi exits when the turn ends, and prints whatever message came last.
    if (!this.context.hasUI) return;
    this.delivery.follow();
    this.footer.refresh();
  }

  /** The receipt says how the task's end will be heard of, or how it ended within the wait. */
  async launch(
    work: Work,
    request: Request,
    signal?: AbortSignal,
  ): Promise<{ task: Task; receipt: string }> {
    const { waitSeconds = 0 } = request;
    if (waitSeconds < 0) throw new Error("waitSeconds cannot be negative");
    const place = placeOf(this.context.cwd, request.cwd);
    let task = await this.tasks.launch(work, place, request);
    this.listen();
    if (waitSeconds > 0) {
      const seconds = Math.min(waitSeconds, LONGEST_WAIT_SECONDS);
      if (request.ready) await this.tasks.awaitReadiness(task.id, signal, seconds);
      else await this.tasks.awaitAnyEnd([task.id], signal, seconds);
      task = await this.tasks.find(task.id);
      // After an abort the model reads no reply, so the notification has to stay.
      if (task.status !== "running" && !signal?.aborted) {
        return { task, receipt: (await this.tasks.collect(task)) + place.remark };
      }
    }
    const started = `Started task ${task.id} "${visible(task.name)}". Output: ${task.outputPath}`;
    const lines = [started, `${this.completionText(task)}${place.remark}`];
    if (request.ready && waitSeconds > 0) {
      lines.push(task.readyTime ? "It is ready." : "It is not ready yet.");
    }
    return { task, receipt: lines.join("\n") };
  }

  async end(): Promise<void> {
    this.footer.close();
    await this.delivery.close();
    if (this.ownsItsTasks()) await this.tasks.shutDown();
  }

  private async catchUp(): Promise<void> {
    // A new conversation has no past, and an owner that the user named may have another's.
    const resumed = this.context.sessionManager.getEntries().some(({ type }) => type === "message");
    if (!resumed || !this.ownsItsTasks()) return;
    await this.delivery.addStopped();
    if (!this.context.hasUI) await this.delivery.addPending();
  }

  /** An owner that $BG_OWNER names may have tasks that are not this conversation's. */
  private ownsItsTasks(): boolean {
    return this.tasks.owner === this.id;
  }

  private completionText(task: Task): string {
    if (!this.context.hasUI) {
      const fate = task.persist || !this.ownsItsTasks() ? "goes on" : "is stopped";
      return `No notification will come in this run: Pi exits when the turn ends, and the task ${fate}. To wait, run bg-wait ${task.id} in the shell.`;
    }
    if (!task.notifyOnCompletion) return "There will be no notification.";
    return task.triggerOnCompletion
      ? "A notification will wake you when it ends. Do other work, or end your turn; do not poll."
      : "A notification will be added to the conversation when it ends. It starts no turn.";
  }
}
