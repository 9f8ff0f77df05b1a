import { call, findOnPath } from "./executables.ts";
import { stateOf, type Task } from "./task.ts";

export const MAX_LOG_BYTES = 50 * 1024;
export const SHELL = findOnPath("bash") ?? "/bin/sh";

export interface LaunchOptions {
  name?: string;
  description?: string;
  isAgent?: boolean;
  timeoutSeconds?: number;
  notifyOnCompletion?: boolean;
  triggerOnCompletion?: boolean;
  persist?: boolean;
}

/** Shell text, or a program with its input. */
export type Work = { command: string } | { argv: string[]; input: string };

export interface LogRequest {
  taskId: string;
  maxBytes?: number;
  tail?: boolean;
  offset?: number;
}

export interface Logs {
  task: Task;
  path: string;
  text: string;
  bytesRead: number;
  truncated: boolean;
  tail: boolean;
  nextOffset: number;
}

export interface Result {
  task: Task;
  result: string | null;
  firstRetrieval: boolean;
  path?: string;
}

function option(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [name, String(value)];
}

function flag(name: string, given: boolean | undefined): string[] {
  return given ? [name] : [];
}

function clamped(value: number | undefined, least: number, most: number): number | undefined {
  return value === undefined ? undefined : Math.min(Math.max(Math.floor(value), least), most);
}

export function logsText(logs: Logs): string {
  const size = `${logs.bytesRead} bytes${logs.truncated ? `, cut from ${logs.path}` : ""}`;
  return `${logs.text}\n[${stateOf(logs.task)}; ${size}; nextOffset ${logs.nextOffset}]`;
}

/** One owner's use of the executables. A refusal is thrown with the executable's own message. */
export class Tasks {
  constructor(readonly owner: string) {}

  async launch(work: Work, cwd: string, options: LaunchOptions): Promise<Task> {
    const args = [
      ...["--cwd", cwd],
      // The user's $BG_ON_COMPLETE would take the notification.
      ...["--on-complete", ""],
      ...option("--name", options.name),
      ...option("--description", options.description),
      ...option("--timeout", options.timeoutSeconds),
      ...flag("--agent", options.isAgent),
      ...flag("--persist", options.persist),
      ...flag("--no-notify", options.notifyOnCompletion === false),
      ...flag("--no-trigger", options.triggerOnCompletion === false),
      ...("argv" in work
        ? ["--stdin", "-", "--", ...work.argv]
        : ["--shell", SHELL, "-c", work.command]),
    ];
    const input = "argv" in work ? work.input : undefined;
    return (await this.json<{ task: Task }>("bg-run", args, input)).task;
  }

  /** The running tasks, and those that ended last. */
  async current(): Promise<Task[]> {
    return (await this.json<{ tasks: Task[] }>("bg-status", ["--recent"])).tasks;
  }

  find(taskId: string): Promise<Task> {
    return this.single("bg-status", taskId);
  }

  kill(taskId: string): Promise<Task> {
    return this.single("bg-kill", taskId);
  }

  logs(request: LogRequest): Promise<Logs> {
    return this.json("bg-logs", [
      ...option("--max-bytes", clamped(request.maxBytes, 1, MAX_LOG_BYTES)),
      ...option("--offset", clamped(request.offset, 0, Number.MAX_SAFE_INTEGER)),
      ...flag("--head", request.tail === false),
      ...["--", request.taskId],
    ]);
  }

  result(taskId: string): Promise<Result> {
    return this.json("bg-result", ["--inline-limit", "48KiB", "--", taskId]);
  }

  async shutDown(): Promise<void> {
    await call("bg-kill", ["--owner", this.owner, "--shutdown"]);
  }

  private async single(name: string, taskId: string): Promise<Task> {
    return (await this.json<{ tasks: [Task] }>(name, ["--", taskId])).tasks[0];
  }

  private async json<Reply>(name: string, args: string[], input?: string): Promise<Reply> {
    return JSON.parse(await call(name, ["--json", "--owner", this.owner, ...args], { input }));
  }
}
