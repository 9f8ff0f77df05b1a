// What every host must do with the tasks of a conversation that is cleared, left or compacted.

import assert from "node:assert/strict";
import { eventually } from "../../agents/support/sandbox.ts";
import { hearsAlert, launchServer, raiseAlert } from "./alerts.ts";
import type { ModelRequest } from "./model.ts";
import type { Scene } from "./scene.ts";

/** The lines of a request that have the words, and name the task. */
export function linesAbout(
  scene: Scene,
  request: ModelRequest | undefined,
  name: string,
  words: string,
): string[] {
  const { id } = scene.task(name);
  const lines = (request?.texts ?? []).flatMap((text) => text.split("\n"));
  return lines.filter((line) => line.includes(words) && line.includes(id));
}

export const HANDOVERS = {
  async "after /clear"(scene: Scene) {
    const session = await scene.start();
    const before = await session.turn(launchServer(scene));
    const { owner } = scene.task("a");
    await session.clear();
    const { requests } = await session.turn(scene.launch("new"));
    assert.notEqual(scene.task("new").owner, owner);
    if (scene.driver.stopsAtClear) {
      await eventually(() => scene.task("a").reason === "shutdown");
    } else {
      assert.equal(linesAbout(scene, requests[0], "a", "now yours").length, 1);
      assert.equal(scene.task("a").owner, scene.task("new").owner);
      await raiseAlert(scene);
      assert.ok(!(await hearsAlert(scene, session)).texts.join().includes(before.ending));
      scene.finish("a");
      assert.equal(linesAbout(scene, await session.hears("a"), "a", "now yours").length, 1);
    }
    scene.finish("new");
    assert.ok(!(await session.hears("new")).texts.join().includes(before.ending));
  },

  async "exit after /clear"(scene: Scene) {
    const session = await scene.start();
    await session.turn(scene.launch("a"));
    await session.clear();
    await session.exit();
    await eventually(() => scene.task("a").reason === "shutdown", "the task to be stopped");
  },

  async "exit tells the user"(scene: Scene) {
    // As under a shell, the terminal outlives the host.
    const session = await scene.start(`sh -c '${scene.driver.commands.start}; exec cat'`);
    await session.turn(scene.launch("server"), scene.launch("kept", { persist: true }));
    await session.submit(scene.driver.exit);
    await session.terminal.shows(`bg: Stopped .*: ${scene.task("server").id} "server"\\.`);
    await eventually(() => scene.task("server").reason === "shutdown", "the task to be stopped");
    assert.equal(scene.task("kept").status, "running");
  },

  async "a persist task goes to the next conversation"(scene: Scene) {
    const first = await scene.start();
    const persist = { persist: true };
    await first.turn(scene.launch("a", persist), scene.launch("b", persist), scene.launch("c"));
    await first.exit();
    await eventually(() => scene.task("c").reason === "shutdown", "the task to be stopped");
    scene.finish("a");
    const session = await scene.start();
    const { requests } = await session.turn();
    assert.equal(linesAbout(scene, requests[0], "b", "now yours").length, 1);
    assert.equal(await session.hears("a", true), requests[0]);
    scene.finish("b");
    await session.hears("b");
  },

  async "after compaction"(scene: Scene) {
    const session = await scene.start();
    await session.turn(scene.launch("a"));
    await session.turn();
    await session.submit(scene.driver.compact.command);
    await session.terminal.shows(scene.driver.compact.done);
    await session.idle();
    const { requests } = await session.turn();
    assert.equal(linesAbout(scene, requests[0], "a", "still running").length, 1);
  },
};
