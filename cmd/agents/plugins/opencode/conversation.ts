// Notifications join the session's next prompt as parts of their own, marked as not the user's, and
// are acknowledged once the model has begun an answer to it. A wake is such a prompt, sent by us.
// The session's messages are the only record, so all this survives a crash.

import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import { Handover } from "../../pi/handover.ts";
import { Inbox, type Notification } from "../../pi/inbox.ts";
import { shutDown, stoppedByShutdown, stoppedLine } from "../../pi/shutdown.ts";

type Prompt = Parameters<NonNullable<Hooks["chat.message"]>>[1];
type Part = Prompt["parts"][number];

interface News {
  text: string;
  metadata?: Record<string, unknown>;
}

/** This is shown, and counts, as the user's: so it has no name, command or output. */
function wakeLine({ task, alert }: Notification): string {
  return `Background task ${task.id} ${alert ? "has an alert" : task.status}.`;
}

/** What the session's messages say of the notifications, by key. */
interface History {
  added: string[];
  answered: string[];
  namedAsStopped: string[];
  lastPrompt?: Prompt["message"];
}

/** The background tasks of one session and its subagents. */
export class Conversation {
  readonly owner: string;
  private readonly inbox: Inbox;
  private readonly handover: Handover;
  private reviews: Promise<void> = Promise.resolve();
  private begun = false;
  private busy = false;
  private ended = false;
  private compacted = false;
  private waking = false;

  constructor(
    private readonly client: PluginInput["client"],
    readonly id: string,
    directory: string,
    private readonly staysOpen: boolean,
  ) {
    this.handover = new Handover("opencode", id, directory);
    this.owner = process.env.BG_OWNER?.trim() || id;
    this.inbox = new Inbox(
      this.owner,
      () => this.review(),
      (message) => this.warn(message),
    );
  }

  /** The parts to add to a prompt. It never throws, which would lose the user's prompt. */
  async newsFor(prompt: Prompt["message"]): Promise<Part[]> {
    try {
      return (await this.news()).map((news, index) => ({
        // Parts are ordered by ID, and opencode's own go on with a time in hexadecimal.
        id: `prt_z${prompt.id.slice(4)}${String(index).padStart(6, "0")}`,
        sessionID: this.id,
        messageID: prompt.id,
        type: "text",
        synthetic: true,
        ...news,
      }));
    } catch (error) {
      this.warn(`Cannot read the notifications: ${error}`);
      return [];
    }
  }

  setBusy(busy: boolean): void {
    this.busy = busy;
    if (!busy) this.review();
  }

  /** The next prompt names the running tasks. */
  noteCompaction(): void {
    this.compacted = true;
  }

  /** Call once at each prompt. Says whether it is a wake, and so not the user's. */
  takesOwnPrompt(): boolean {
    const waking = this.waking;
    this.waking = false;
    return waking;
  }

  isIdle(): boolean {
    return !this.busy;
  }

  async isNew(): Promise<boolean> {
    return !this.begun && (await this.history()).lastPrompt === undefined;
  }

  /** Call when the model may have begun an answer, or a wake may be due. */
  review(): void {
    this.reviews = this.reviews
      .then(() => this.acknowledgeAndWake())
      .catch((error) => this.warn(`Cannot deliver the notifications: ${error}`));
  }

  /** After "clear" its tasks go on, for the next conversation. */
  async end(reason: Parameters<Handover["end"]>[0]): Promise<void> {
    this.ended = true;
    const stops = this.ownsItsTasks() && reason !== "clear";
    const stopping = this.handover.end(reason).finally(() => stops && shutDown(this.owner));
    const closing = this.reviews.then(() => this.inbox.close());
    await Promise.all([stopping, closing]).catch((error) => this.warn(String(error)));
  }

  /** An owner that $BG_OWNER names may have tasks that are not this conversation's. */
  private ownsItsTasks(): boolean {
    return this.owner === this.id;
  }

  private async news(): Promise<News[]> {
    const reminder = this.compacted ? await this.handover.reminder() : "";
    this.compacted = false;
    const inherited = await this.handover.inherit();
    // A follower may have passed the place of what is inherited.
    if (inherited) await this.inbox.catchUp();
    const remarks = [reminder, inherited].filter(Boolean).map((text) => ({ text }));
    return [...remarks, ...(await this.notifications())];
  }

  private async notifications(): Promise<News[]> {
    const resuming = !this.begun && this.ownsItsTasks();
    const stopped = resuming ? await stoppedByShutdown(this.owner) : [];
    if (resuming) await this.inbox.catchUp();
    this.begun = true;
    if (this.staysOpen) this.inbox.follow();
    this.inbox.dropDelivered();
    if (stopped.length === 0 && this.inbox.held.size === 0) return [];

    const { added, namedAsStopped } = await this.history();
    const notifications = [...this.inbox.held.values()].filter(({ key }) => !added.includes(key));
    for (const notification of notifications) notification.sent = true;
    const news = notifications.map(({ key, text }) => ({ text, metadata: { bgEnded: key } }));
    const fresh = stopped.filter(({ id }) => !namedAsStopped.includes(id));
    if (fresh.length === 0) return news;
    const bgStopped = fresh.map(({ id }) => id);
    return [{ text: stoppedLine(fresh), metadata: { bgStopped } }, ...news];
  }

  private async acknowledgeAndWake(): Promise<void> {
    if (this.inbox.held.size === 0) return;
    const { added, answered, lastPrompt } = await this.history();
    this.inbox.acknowledge(answered);
    if (this.busy || this.ended || !this.staysOpen) return;
    this.inbox.dropDelivered();
    const waking = [...this.inbox.held.values()].filter(
      ({ key, trigger, sent }) => trigger && !sent && !added.includes(key),
    );
    if (waking.length === 0) return;

    // Each wakes once, so that a prompt that fails is not sent for ever.
    for (const notification of waking) notification.sent = true;
    const text = waking.map(wakeLine).join(" ");
    // Without these, opencode would go back to its default agent, which may be allowed more.
    const { agent, model } = lastPrompt ?? {};
    const { variant } = (model ?? {}) as { variant?: string };
    const body = { agent, model, variant, parts: [{ type: "text" as const, text }] };
    this.waking = true;
    await this.client.session.promptAsync({ path: { id: this.id }, body, throwOnError: true });
  }

  private async history(): Promise<History> {
    const path = { id: this.id };
    const { data } = await this.client.session.messages({ path, throwOnError: true });
    const history: History = { added: [], answered: [], namedAsStopped: [] };
    const addedUpTo = new Map<string, number>();
    for (const { info, parts } of data) {
      if (info.role === "user") {
        history.lastPrompt = info;
        for (const part of parts) {
          const { bgEnded, bgStopped } = (part.type === "text" && part.metadata) || {};
          if (typeof bgEnded === "string") history.added.push(bgEnded);
          if (Array.isArray(bgStopped)) history.namedAsStopped.push(...bgStopped);
        }
        addedUpTo.set(info.id, history.added.length);
      } else if (parts.some(({ type }) => type === "step-start")) {
        history.answered = history.added.slice(0, addedUpTo.get(info.parentID) ?? 0);
      }
    }
    return history;
  }

  private warn(message: string): void {
    if (this.ended) return;
    const body = { message: `bg: ${message}`, variant: "warning" as const };
    this.client.tui.showToast({ body }).catch(() => {});
  }
}
