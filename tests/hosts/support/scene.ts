// A test in a real host:
//
//   hostTest(driver, "its name", async (scene) => {
//     const session = await scene.start();
//     await session.turn(scene.launch("a"));   // the model calls bg_run, and ends its turn
//     scene.finish("a");                       // the task named "a" ends
//     await session.hears("a");
//   });
//
// Each test ends with `audit`. One that fails prints the screens and the last request.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import {
  eventually,
  PATIENCE_MS,
  Sandbox,
  type Snapshot,
  SOURCE,
} from "../../agents/support/sandbox.ts";
import type { Driver } from "./driver.ts";
import { type Call, Model, type ModelRequest, type Plan, type Step } from "./model.ts";
import { Terminal } from "./terminal.ts";

const PACKAGES = join(SOURCE, "tests/hosts/node_modules");
const REPEATS = Number(process.env.BG_REPEAT ?? 1);

/** One run of the host in a terminal. */
export class Session {
  constructor(
    private readonly scene: Scene,
    readonly terminal: Terminal,
  ) {}

  submit(line: string): Promise<void> {
    return this.scene.driver.submit?.(this.terminal, line) ?? this.terminal.type(line);
  }

  /** Prompts for these steps, and returns once the model has been asked. */
  async begin(...steps: Step[]): Promise<Plan> {
    const plan = this.scene.model.plan(...steps);
    await this.submit(plan.prompt);
    await eventually(() => plan.requests.length > 0, `the model to be asked ${plan.prompt}`);
    return plan;
  }

  /** Prompts for these steps, and returns when the host is idle after them. */
  async turn(...steps: Step[]): Promise<Plan> {
    const plan = await this.begin(...steps);
    await this.ended(plan);
    return plan;
  }

  async ended(plan: Plan): Promise<void> {
    await this.terminal.shows(plan.ending);
    await this.idle();
  }

  async idle(): Promise<void> {
    await eventually(() => !this.scene.driver.busy.test(this.terminal.screen()), "an idle host");
  }

  /** Waits for the model to get the task's notification, and for the store to say so. */
  async hears(name: string, wakes = this.scene.driver.wakes): Promise<ModelRequest> {
    const { id } = this.scene.task(name);
    if (!wakes) await this.turn();
    const request = await eventually(() => this.scene.told(id)[0], `the model to hear of ${name}`);
    await eventually(() => this.scene.sandbox.task(id).notified, `${name} to be marked notified`);
    await this.idle();
    return request;
  }

  async interrupt(): Promise<void> {
    await this.terminal.shows(this.scene.driver.busy);
    await (this.scene.driver.interrupt?.(this.terminal) ?? this.terminal.press("Escape"));
    await this.idle();
  }

  async clear(command = this.scene.driver.clear): Promise<void> {
    await this.submit(command);
    await eventually(() => !/ended\d+x/.test(this.terminal.screen()), "a cleared screen");
    await this.terminal.shows(this.scene.driver.ready);
  }

  async exit(): Promise<void> {
    await this.submit(this.scene.driver.exit);
    await eventually(() => this.terminal.hasExited(), "the host to exit");
  }
}

/** A host that is set up in a scratch home, with its model. */
export class Scene {
  readonly sessions: Session[] = [];

  constructor(
    readonly driver: Driver,
    readonly sandbox: Sandbox,
    readonly model: Model,
  ) {
    const bin = join(sandbox.root, "bin");
    mkdirSync(bin);
    symlinkSync(join(PACKAGES, driver.executable), join(bin, driver.name));
    sandbox.environment.PATH += `:${bin}`;
  }

  /** Writes a file under the scratch home: text as it is, and anything else as JSON. */
  write(path: string, content: string | object): void {
    const file = join(this.sandbox.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  }

  async start(command = this.driver.commands.start): Promise<Session> {
    const { runsWithTools } = this.driver;
    const before = runsWithTools?.(this) ?? 0;
    const session = new Session(this, new Terminal(this.sandbox, command));
    this.sessions.push(session);
    await session.terminal.shows(this.driver.ready);
    if (runsWithTools) await eventually(() => runsWithTools(this) > before, "bg's tools to load");
    return session;
  }

  async resume(): Promise<Session> {
    const session = await this.start(this.driver.commands.resume);
    if (this.driver.resumed) await session.terminal.shows(this.driver.resumed);
    return session;
  }

  /** Runs the host in print mode to its end, and returns its stdout. */
  async print(plan: Plan, command = this.driver.commands.print): Promise<string> {
    const { work, environment } = this.sandbox;
    const options = { cwd: work, env: environment, timeout: PATIENCE_MS };
    const script = `exec ${command} ${plan.prompt} </dev/null`;
    return (await promisify(execFile)("bash", ["-c", script], options)).stdout;
  }

  /** Shell text that runs until `finish(name)`, whatever environment the host gives it. */
  gate(name: string, exitCode = 0): string {
    return `SANDBOX='${this.sandbox.root}' '${SOURCE}tests/support/bin/gate' ${name} ${exitCode}`;
  }

  /** A call of bg_run, for a task of this name that runs until `finish(name)`. */
  launch(name: string, more: object = {}): Call {
    return { tool: "bg_run", input: { command: this.gate(name), name, ...more } };
  }

  task(name: string): Snapshot {
    const task = this.sandbox.tasks().find((task) => task.name === name);
    assert.ok(task, `no task is named ${name}`);
    return task;
  }

  finish(name: string): void {
    this.sandbox.finish(name, this.task(name).id);
  }

  /** The texts in a request that are the task's notification. */
  notificationsIn(request: ModelRequest | undefined, id: string): string[] {
    const announces = this.driver.announces ?? ((text) => text.includes(`<task-id>${id}`));
    return (request?.texts ?? []).filter((text) => announces(text, id));
  }

  /** The requests that showed the model the task's notification. */
  told(id: string): ModelRequest[] {
    return this.model.requests.filter((request) => this.notificationsIn(request, id).length > 0);
  }

  /** Names the tasks whose outcome the model gets as a tool's reply, for `audit` to pass over. */
  readonly awaited = new Set<string>();

  /** No task is marked `notified` unless the model got its notification, and none came twice. */
  audit(): void {
    for (const { id, name, notified } of this.sandbox.tasks()) {
      const told = this.told(id);
      if (notified && !this.awaited.has(name)) assert.ok(told[0], `${name} is marked, and unseen`);
      for (const request of told) {
        assert.equal(this.notificationsIn(request, id).length, 1, `${name} was announced twice`);
      }
    }
  }

  describe(): string {
    const screens = this.sessions.map(({ terminal }) => terminal.screen().replace(/\s+\n/g, "\n"));
    const messages = (this.model.requests.at(-1)?.messages ?? []).slice(-8);
    const last = messages.map(({ role, text }) => `[${role}] ${text.slice(0, 600)}`);
    return [...screens, `The last of ${this.model.requests.length} requests:`, ...last].join("\n");
  }
}

/** The replies of tools in a plan's last request, oldest first. */
export function toolReplies(plan: Plan): string[] {
  const messages = plan.requests.at(-1)?.messages ?? [];
  return messages.filter(({ role }) => role === "tool").map(({ text }) => text);
}

export function hostTest(driver: Driver, name: string, body: (scene: Scene) => Promise<void>) {
  for (let round = 1; round <= REPEATS; round++) {
    test(`${driver.name}: ${name}${REPEATS > 1 ? ` #${round}` : ""}`, async (context) => {
      const sandbox = new Sandbox(context);
      const scene = new Scene(driver, sandbox, await Model.start(sandbox));
      try {
        await driver.setUp(scene);
        await body(scene);
        scene.audit();
      } catch (error) {
        context.diagnostic(`In ${sandbox.root}:\n${scene.describe()}`);
        throw error;
      }
    });
  }
}
