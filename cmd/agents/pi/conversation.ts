import { delimiter, join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
// Pi's first name, which both it and its successor resolve.
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import { Delivery } from "./delivery.ts";
import { Footer } from "./footer.ts";
import { Handover } from "./handover.ts";
import { type CallOptions, callTool, type Reply } from "./mcp.ts";
import { shutDown } from "./shutdown.ts";

const REMARK_TYPE = "background-tasks-remark";

export type ConversationOf = (context: ExtensionContext) => Conversation;

/** The background tasks of one Pi session, from its start to its shutdown. */
export class Conversation {
  readonly owner: string;
  readonly delivery: Delivery;
  private readonly footer: Footer;
  private readonly handover: Handover;
  private readonly id: string;
  private begun: Promise<void> | undefined;

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly context: ExtensionContext,
  ) {
    this.id = context.sessionManager.getSessionId();
    // So that a bg-run in Pi's own shell tool has the same owner, and not an enclosing agent.
    delete process.env.CLAUDE_CODE_SESSION_ID;
    delete process.env.CODEX_THREAD_ID;
    process.env.PI_SESSION_ID = this.id;
    this.owner = process.env.BG_OWNER?.trim() || this.id;
    this.handover = new Handover("pi", this.id, context.cwd);
    this.footer = new Footer(this.owner, context.ui);
    this.delivery = new Delivery(pi, context, this.owner, () => this.footer.refresh());
  }

  /** Tells the model what happened while the conversation was away. Twice is the same as once. */
  begin(): Promise<void> {
    this.begun ??= this.catchUp()
      .catch((error: Error) => this.warn(error))
      .then(() => this.listen());
    return this.begun;
  }

  /** Before a prompt: takes over the persistent tasks that others have left in this project. */
  async inherit(): Promise<void> {
    try {
      if (this.remark(await this.handover.inherit())) await this.delivery.addPending();
    } catch (error) {
      this.warn(error as Error);
    }
  }

  /** After compaction: names the running tasks. */
  async remind(): Promise<void> {
    await this.handover.reminder().then(
      (line) => this.remark(line),
      (error: Error) => this.warn(error),
    );
  }

  /** Starts delivery and the footer, or brings them up to date. */
  listen(): void {
    // With a single prompt Pi exits when the turn ends, and prints whatever message came last.
    if (!this.context.hasUI) return;
    this.delivery.follow();
    this.footer.refresh();
  }

  /** Calls a tool of bg-mcp for this conversation, from its directory. */
  call(tool: string, input: object, options?: CallOptions): Promise<Reply> {
    // As in Pi's shell tool, which finds the rg and fd that Pi has fetched.
    const PATH = [join(getAgentDir(), "bin"), process.env.PATH].filter(Boolean).join(delimiter);
    const { cwd, hasUI } = this.context;
    // The slash commands give no options, and the model does not see their replies.
    const byUser = !options;
    const _bg = { owner: this.owner, cwd, wakes: hasUI, plain: true, byUser, env: { PATH } };
    return callTool(tool, { ...input, _bg }, options);
  }

  /** Listens for a new task's end, and adds to its receipt what Pi's exit will do to it. */
  launched({ text, details }: Reply): Reply {
    this.listen();
    if (this.context.hasUI || details.task?.status !== "running") return { text, details };
    const fate = details.task.persist || !this.ownsItsTasks() ? "goes on" : "is stopped";
    return { text: `${text}\nPi exits when the turn ends, and the task ${fate}.`, details };
  }

  async end(quitting: boolean): Promise<void> {
    this.footer.close();
    await this.delivery.close();
    try {
      await this.handover.end(quitting ? "quit" : "other");
    } finally {
      if (this.ownsItsTasks()) await shutDown(this.owner);
    }
  }

  /** Adds the line to the session, and starts no turn. False if it is empty. */
  private remark(content: string): boolean {
    if (content) this.pi.sendMessage({ customType: REMARK_TYPE, content, display: true });
    return content !== "";
  }

  private warn(error: Error): void {
    this.context.ui.notify(`bg: ${error.message}`, "warning");
  }

  private async catchUp(): Promise<void> {
    // A new conversation has no past, and an owner that the user named may have another's.
    const resumed = this.context.sessionManager.getEntries().some(({ type }) => type === "message");
    if (!resumed || !this.ownsItsTasks()) return;
    await this.handover.begin();
    await this.delivery.addStopped();
    if (!this.context.hasUI) await this.delivery.addPending();
  }

  /** An owner that $BG_OWNER names may have tasks that are not this conversation's. */
  private ownsItsTasks(): boolean {
    return this.owner === this.id;
  }
}
