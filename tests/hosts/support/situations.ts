// What every host must do. A host's test file calls `testSituations(driver)`, and adds its own.

import assert from "node:assert/strict";
import { eventually } from "../../agents/support/sandbox.ts";
import { ALERTS } from "./alerts.ts";
import type { Driver } from "./driver.ts";
import { HANDOVERS } from "./handovers.ts";
import { Hold, type Plan } from "./model.ts";
import { hostTest, type Scene, toolReplies } from "./scene.ts";

const PROMISES_WAKE = /notification will wake you/;
const POINTS_TO_WAIT = /bg[_-]wait/;

function receiptOf(scene: Scene, plan: Plan, name: string): string {
  const { id } = scene.task(name);
  return toolReplies(plan).find((reply) => reply.includes(id)) ?? assert.fail("no receipt came");
}

/** Starts "a" in a turn that then stays open. */
async function thinkAfterLaunch(scene: Scene) {
  const session = await scene.start();
  const hold = new Hold();
  const plan = await session.begin(scene.launch("a"), hold);
  await eventually(() => hold.reached);
  return { session, hold, plan };
}

/** Leaves a conversation whose task "kept" then ends, and whose task "stopped" was running. */
async function leaveTasksBehind(scene: Scene): Promise<void> {
  const session = await scene.start();
  await session.turn(scene.launch("kept", { persist: true }), scene.launch("stopped"));
  await session.exit();
  await eventually(() => scene.task("stopped").reason === "shutdown", "the task to be stopped");
  scene.finish("kept");
}

export const SITUATIONS = {
  async idle(scene: Scene) {
    const session = await scene.start();
    const command = `echo the-$((6 * 7))nd-line; ${scene.gate("a", 3)}`;
    const plan = await session.turn(scene.launch("a", { command }));
    assert.equal(PROMISES_WAKE.test(receiptOf(scene, plan, "a")), scene.driver.wakes);
    assert.equal(scene.task("a").cwd, scene.sandbox.work);
    scene.finish("a");
    const request = await session.hears("a");
    assert.match(request.texts.join("\n"), /the-42nd-line/);
    await session.turn();
  },

  async "mid-turn"(scene: Scene) {
    const { session, hold, plan } = await thinkAfterLaunch(scene);
    scene.finish("a");
    hold.release();
    await session.ended(plan);
    await session.hears("a");
    await session.turn();
  },

  async "after Esc"(scene: Scene) {
    const { session } = await thinkAfterLaunch(scene);
    await session.interrupt();
    scene.finish("a");
    await session.hears("a");
  },

  // Whether a turn starts is the host's choice, since the user has just said stop.
  async "before Esc"(scene: Scene) {
    const { session } = await thinkAfterLaunch(scene);
    scene.finish("a");
    await session.interrupt();
    await session.hears("a", false);
  },

  ...ALERTS,
  ...HANDOVERS,

  async "on resume"(scene: Scene) {
    await leaveTasksBehind(scene);
    const session = await scene.resume();
    await session.hears("kept", scene.driver.wakesOnResume ?? false);
    const { id } = scene.task("stopped");
    const { messages = [] } = (await session.turn()).requests[0] ?? {};
    const lines = messages.flatMap(({ role, text }) => (role === "tool" ? [] : text.split("\n")));
    assert.equal(lines.filter((line) => line.includes(id) && /stopped/.test(line)).length, 1);
    // Every wake had something to tell: beside the prompts' turns, there is at most the one.
    const turns = messages.filter(({ role, text }) => role === "assistant" && /noted/.test(text));
    assert.equal(turns.length, scene.driver.wakesOnResume ? 1 : 0);
    assert.doesNotMatch(messages.map(({ text }) => text).join(), /Background task \w+ has ended/);
  },

  async "resume and exit"(scene: Scene) {
    await leaveTasksBehind(scene);
    await (await scene.resume()).exit();
    await (await scene.resume()).hears("kept", false);
  },

  // The subagent is gone when its task ends, so the conversation that started it is told.
  async subagent(scene: Scene) {
    const session = await scene.start();
    const inner = scene.model.plan(scene.launch("a"));
    const outer = await session.turn(scene.driver.subagent?.(inner.prompt) ?? assert.fail());
    await eventually(() => inner.steps.length === 0, "the subagent to end");
    assert.doesNotMatch(receiptOf(scene, inner, "a"), PROMISES_WAKE);
    assert.match(receiptOf(scene, inner, "a"), POINTS_TO_WAIT);
    scene.finish("a");
    assert.ok((await session.hears("a")).texts.join().includes(outer.prompt));
  },

  async "two conversations"(scene: Scene) {
    const sides = [];
    for (const name of ["a", "b"]) {
      const session = await scene.start();
      sides.push({ name, session, plan: await session.turn(scene.launch(name)) });
    }
    for (const { name } of sides) scene.finish(name);
    for (const { name, session } of sides) await session.hears(name);
    for (const { name, plan } of sides) {
      for (const { texts } of scene.told(scene.task(name).id)) {
        assert.ok(texts.join().includes(plan.prompt), `${name} went to the other conversation`);
      }
    }
  },

  // It exits beside a running task, and a later run gets what ended in between.
  async "print mode"(scene: Scene) {
    const plan = scene.model.plan(scene.launch("kept", { persist: true }), scene.launch("server"));
    assert.match(await scene.print(plan), new RegExp(plan.ending));
    assert.doesNotMatch(receiptOf(scene, plan, "server"), PROMISES_WAKE);
    assert.match(receiptOf(scene, plan, "server"), POINTS_TO_WAIT);
    scene.finish("kept");
    const later = scene.model.plan();
    const printed = await scene.print(later, scene.driver.commands.printResumed);
    assert.match(printed, new RegExp(later.ending));
    assert.ok(scene.told(scene.task("kept").id)[0], "the later run was not told");
    await eventually(() => scene.task("kept").notified);
  },
};

/** For a host whose plugin tells bg-mcp whose call each is, and from where. */
export async function namesInProject(scene: Scene): Promise<void> {
  const { sandbox } = scene;
  sandbox.sh("git init -q .; git init -q ../other");
  const session = await scene.start();
  await session.turn(scene.launch("web", { notifyOnCompletion: false }));
  const { id, owner } = scene.task("web");
  const there = sandbox.sh(`cd ../other; bg-run --owner ${owner} --name web gate there`);
  const theirs = sandbox.sh("bg-run --owner you --name db gate theirs");

  const plan = await session.turn(
    { tool: "bg_kill", input: { taskId: "web" } },
    { tool: "bg_logs", input: { taskId: "db" } },
    { tool: "bg_kill", input: { taskId: "db" } },
  );
  const [logs, refusal] = toolReplies(plan).slice(-2);
  assert.match(logs ?? "", new RegExp(`db is ${theirs}, of the owner 'you'`));
  assert.match(refusal ?? "", /You have no task named db here/);
  assert.deepEqual(
    [id, there, theirs].map((task) => sandbox.task(task).status),
    ["killed", "running", "running"],
  );
}

export type Situation = keyof typeof SITUATIONS;

/** `own` replaces the situations in which this host has to behave otherwise. */
export function testSituations(
  driver: Driver,
  own: Partial<Record<Situation, (scene: Scene) => Promise<void>>> = {},
): void {
  for (const [name, body] of Object.entries({ ...SITUATIONS, ...own })) {
    if (name !== "subagent" || driver.subagent) hostTest(driver, name, body);
  }
}
