import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { eventually, type Sandbox } from "../../agents/support/sandbox.ts";

let terminals = 0;

/** A command in a tmux server of its own, in the sandbox's project and environment. */
export class Terminal {
  private readonly socket: string;

  constructor(
    private readonly sandbox: Sandbox,
    command: string,
  ) {
    this.socket = join(sandbox.root, `tmux-${++terminals}`);
    const keepScreen = ["set", "-g", "remain-on-exit", "on", ";"];
    this.tmux(...keepScreen, "new-session", "-d", "-x", "160", "-y", "60", `exec ${command}`);
  }

  screen(): string {
    return this.tmux("capture-pane", "-p", "-J");
  }

  async shows(wanted: RegExp | string): Promise<void> {
    await eventually(() => this.screen().match(wanted), `the screen to show ${wanted}`);
  }

  /** By tmux's names: Escape, Enter, C-c. */
  press(...keys: string[]): void {
    this.tmux("send-keys", ...keys);
  }

  /** Enter follows only once the line is shown, or the host would take it for part of a paste. */
  async type(line: string): Promise<void> {
    const count = () => this.screen().split(line).length;
    const before = count();
    this.press("-l", line);
    await eventually(() => count() > before, `the screen to echo ${line}`);
    this.press("Enter");
  }

  hasExited(): boolean {
    return this.tmux("display", "-p", "#{pane_dead}").trim() === "1";
  }

  private tmux(...args: string[]): string {
    const options = { cwd: this.sandbox.work, env: this.sandbox.environment };
    const server = ["-u", "-f", "/dev/null", "-S", this.socket];
    return execFileSync("tmux", [...server, ...args], { ...options, encoding: "utf8" });
  }
}
