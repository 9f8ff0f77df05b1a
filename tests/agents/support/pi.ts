import assert from "node:assert/strict";
import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { TestContext } from "node:test";
import { pointPiAt } from "../../hosts/drivers/pi.ts";
import { Hold, Model } from "../../hosts/support/model.ts";
import { eventually, Sandbox, type Snapshot, SOURCE } from "./sandbox.ts";

const PI_FOLDER = process.env.BG_TEST_PI_DIR ?? join(SOURCE, "tests/agents/node_modules/.bin");
export const EXTENSION = join(SOURCE, "cmd/agents/pi");
export const PI_ARGUMENTS = "--no-extensions --no-skills --no-context-files";

interface ToolOutcome {
  text: string;
  isError: boolean;
  details: { task: Snapshot } & Record<string, unknown>;
}

interface PiEvent {
  type: string;
  id?: string;
  success?: boolean;
  data?: { sessionId: string; sessionFile: string; isStreaming: boolean };
  method?: string;
  message?: unknown;
  statusText?: string;
  toolName?: string;
  isError?: boolean;
  result?: { content: { text: string }[]; details: ToolOutcome["details"] };
}

/** Real Pi, in RPC mode, with the extension. */
export class Pi {
  private readonly events: PiEvent[] = [];
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly exited: Promise<unknown>;
  private commands = 0;

  constructor(
    sandbox: Sandbox,
    private readonly model: Model,
    more: string[] = ["-e", EXTENSION],
    directory = ".",
  ) {
    this.child = spawn("pi", [...PI_ARGUMENTS.split(" "), "--mode", "rpc", ...more], {
      cwd: join(sandbox.work, directory),
      env: sandbox.environment,
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.exited = once(this.child, "exit");
    createInterface(this.child.stdout).on("line", (line) => this.events.push(JSON.parse(line)));
    sandbox.defer(() => this.crash());
  }

  async send(command: { type: string; message?: string }): Promise<PiEvent> {
    const id = String(++this.commands);
    this.child.stdin.write(`${JSON.stringify({ id, ...command })}\n`);
    const response = await eventually(() => this.all("response").find((event) => event.id === id));
    assert.ok(response.success, JSON.stringify(response));
    return response;
  }

  all(type: string): PiEvent[] {
    return this.events.filter((event) => event.type === type);
  }

  /** Waits until this many turns have ended since the start, and the agent is idle. */
  async idleAfter(turns: number): Promise<void> {
    await eventually(() => this.all("agent_end").length >= turns);
    while ((await this.send({ type: "get_state" })).data?.isStreaming);
    assert.deepEqual(this.all("extension_error"), []);
  }

  async prompt(message: string): Promise<void> {
    const turns = this.all("agent_end").length;
    await this.send({ type: "prompt", message });
    await this.idleAfter(turns + 1);
  }

  /** Starts a turn in which the model thinks until the returned function is called. */
  async stall(): Promise<() => void> {
    const hold = new Hold();
    await this.send({ type: "prompt", message: this.model.plan(hold).prompt });
    await eventually(() => hold.reached);
    return hold.release;
  }

  /** Has the model call a tool, in a turn of its own. */
  async call(tool: string, input: object): Promise<ToolOutcome> {
    await this.prompt(this.model.plan({ tool, input }).prompt);
    const { result, isError } = this.all("tool_execution_end").at(-1) ?? {};
    assert.ok(result);
    return {
      text: result.content.map(({ text }) => text).join(""),
      isError: isError === true,
      details: result.details,
    };
  }

  /** Runs a slash command, and returns what it showed the user. */
  async command(message: string): Promise<string> {
    const shown = this.notices().length;
    await this.send({ type: "prompt", message });
    return eventually(() => this.notices()[shown]);
  }

  notices(): string[] {
    return this.shown("notify").map((event) => String(event.message));
  }

  footer(): string | undefined {
    return this.shown("setStatus").at(-1)?.statusText;
  }

  async quit(): Promise<void> {
    this.child.stdin.end();
    await eventually(() => this.child.exitCode !== null);
  }

  async crash(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.exited;
  }

  private shown(method: string): PiEvent[] {
    return this.all("extension_ui_request").filter((event) => event.method === method);
  }
}

export async function prepare(test: TestContext): Promise<{ sandbox: Sandbox; model: Model }> {
  const sandbox = new Sandbox(test);
  const model = await Model.start(sandbox);
  sandbox.environment.PATH = `${PI_FOLDER}:${sandbox.environment.PATH}`;
  pointPiAt(model, sandbox);
  return { sandbox, model };
}

export async function startPi(test: TestContext, more?: string[]) {
  const { sandbox, model } = await prepare(test);
  return { sandbox, model, pi: new Pi(sandbox, model, more) };
}

/** The IDs of the notifications that a request showed the model. */
export function notifiedIn(texts: string[] = []): string[] {
  return texts.flatMap((text) => /<task-id>(\w+)</.exec(text)?.[1] ?? []);
}
