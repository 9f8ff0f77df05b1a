import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Task } from "../../../cmd/agents/pi/task.ts";

export const SOURCE = fileURLToPath(new URL("../../..", import.meta.url));
export const BIN = process.env.BG_TEST_BIN ?? join(SOURCE, "build/release/bin");
export const PATIENCE_MS = Number(process.env.BG_TEST_PATIENCE ?? 60) * 1000;

export type Snapshot = Task & Record<string, unknown>;

/** Waits until `look` gives something, and returns that. At the deadline the test fails. */
export async function eventually<Value>(
  look: () => Value,
  what = String(look),
): Promise<NonNullable<Value>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(50)) {
    const value = look();
    if (value) return value;
  }
  throw new Error(`A deadline passed while waiting for: ${what}`);
}

/** A scratch folder with a store and a clean environment. All in it ends with the test. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "bg-agents-")));
  readonly work = join(this.root, "work");
  readonly environment: Record<string, string> = {
    SANDBOX: this.root,
    HOME: this.root,
    BG_HOME: join(this.root, "store"),
    PATH: [BIN, join(SOURCE, "tests/support/bin"), dirname(process.execPath)]
      .concat("/usr/bin", "/bin")
      .join(":"),
    LANG: "C.UTF-8",
  };
  private readonly cleanups: (() => unknown)[] = [];

  constructor(test: TestContext) {
    mkdirSync(this.work);
    test.after(async () => {
      for (const cleanup of this.cleanups.reverse()) await cleanup();
      this.sh("bg-status --status running --ids | xargs -r bg-kill --grace 0 || true");
      await eventually(() => this.killProcesses() === 0);
      if (process.env.BG_TEST_KEEP) return test.diagnostic(`Kept ${this.root}`);
      rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  /** Kills what was started with this home, such as a host's daemon, and counts it. */
  private killProcesses(): number {
    return readdirSync("/proc").filter((pid) => {
      try {
        const variables = readFileSync(`/proc/${Number(pid)}/environ`, "utf8").split("\0");
        return variables.includes(`HOME=${this.root}`) && process.kill(Number(pid), "SIGKILL");
      } catch {
        return false;
      }
    }).length;
  }

  defer(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  /** The script's stdout, trimmed. Throws unless it exits 0. */
  sh(script: string): string {
    const options = { cwd: this.work, env: this.environment, timeout: PATIENCE_MS };
    return execFileSync("bash", ["-c", script], { ...options, encoding: "utf8" }).trim();
  }

  /** Newest first. */
  tasks(): Snapshot[] {
    return JSON.parse(this.sh("bg-status --all --json")).tasks;
  }

  task(id: string): Snapshot {
    return JSON.parse(this.sh(`bg-status --json ${id}`)).tasks[0];
  }

  /** Lets a task through its `gate`, and waits for its end as an onlooker, which delivers nothing. */
  finish(gate: string, id: string): void {
    this.sh(`release ${gate}; bg-wait --owner onlooker ${id} 2>/dev/null; (($? != 125))`);
  }

  /** Makes two tasks, so that the prefix "b" is ambiguous, and returns each bad ID with its error. */
  badIds(): [string, RegExp][] {
    this.sh("bg-run --owner other true; bg-run --owner other true");
    return [
      [" ", /Task ID is required/],
      ["--help", /Unknown background task ID: --help/],
      ["b", /Ambiguous task ID prefix: b\n +b[0-9a-f]{8}\n +b[0-9a-f]{8}/],
    ];
  }
}
