import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { Delivery } from "./delivery.ts";
import { Footer } from "./footer.ts";
import { type Task, visible } from "./task.ts";
import { type LaunchOptions, Tasks, type Work } from "./tasks.ts";

export type ConversationOf = (context: ExtensionContext) => Conversation;

/** The background tasks of one Pi session, from its start to its shutdown. */
export class Conversation {
  readonly tasks: Tasks;
  readonly delivery: Delivery;
  private readonly footer: Footer;
  private readonly id: string;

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
    this.delivery = new Delivery(pi, context, this.tasks.owner, () => this.footer.refresh());
  }

  /** Starts delivery and the footer, or brings them up to date. */
  listen(): void {
    // With a single prompt Pi exits when the turn ends, and prints whatever message came last.
    if (!this.context.hasUI) return;
    this.delivery.follow();
    this.footer.refresh();
  }

  /** Starts a task. The receipt says how its end will be heard of. */
  async launch(work: Work, options: LaunchOptions): Promise<{ task: Task; receipt: string }> {
    const task = await this.tasks.launch(work, this.context.cwd, options);
    this.listen();
    const started = `Started task ${task.id} "${visible(task.name)}". Output: ${task.outputPath}`;
    return { task, receipt: `${started}\n${this.completionText(task)}` };
  }

  async end(): Promise<void> {
    this.footer.close();
    await this.delivery.close();
    if (this.ownsItsTasks()) await this.tasks.shutDown();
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
