// Knows nothing of Pi, and neither does what it imports: the opencode plugin uses it too.

import { call } from "./executables.ts";

/** A conversation's part in the handover of tasks, whose records bg-hook keeps for all hosts. */
export class Handover {
  constructor(
    private readonly host: "opencode" | "pi",
    private readonly id: string,
    private readonly cwd: string,
  ) {}

  /** Keeps other conversations from taking its tasks. */
  async begin(): Promise<void> {
    await this.announce("SessionStart");
  }

  /** At a prompt: takes what others have left. Gives the line that tells the model, if any. */
  inherit(): Promise<string> {
    return this.announce("UserPromptSubmit");
  }

  /** After compaction: the line that names the running tasks, if any. */
  reminder(): Promise<string> {
    return this.announce("PostCompact");
  }

  /**
   * "clear" leaves all tasks to this process's next conversation, and the other reasons only those
   * that persist. "quit" also tells the user which are about to be stopped.
   */
  async end(reason: "clear" | "quit" | "other"): Promise<void> {
    await this.announce("SessionEnd", reason);
  }

  private announce(name: string, reason?: string): Promise<string> {
    const event = { hook_event_name: name, session_id: this.id, cwd: this.cwd, reason };
    return call("bg-hook", ["--plugin", "--host", this.host], { input: JSON.stringify(event) });
  }
}
