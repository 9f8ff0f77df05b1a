import assert from "node:assert/strict";
import { eventually } from "../agents/support/sandbox.ts";
import { configureGemini, gemini } from "./drivers/gemini.ts";
import { testInstaller } from "./support/installer.ts";
import { Hold } from "./support/model.ts";
import { hostTest } from "./support/scene.ts";
import { testSituations } from "./support/situations.ts";

testSituations(gemini);

hostTest(gemini, "a notification comes after a tool call, or at the next prompt", async (scene) => {
  const session = await scene.start();
  const [first, second] = [new Hold(), new Hold()];
  await session.begin(scene.launch("a"), first, scene.launch("b"), second);
  await eventually(() => first.reached);
  scene.finish("a");
  first.release();
  await eventually(() => second.reached);
  assert.ok(scene.told(scene.task("a").id)[0]);
  scene.finish("b");
  second.release();
  await session.hears("a", true);
  await session.hears("b");
});

hostTest(gemini, "a notification whose request fails stays pending", async (scene) => {
  const session = await scene.start();
  await session.turn(scene.launch("a"));
  scene.finish("a");
  await session.begin({ status: 400 });
  await session.terminal.shows(/refused/);
  await session.idle();
  assert.equal(scene.task("a").notified, false);
  const { requests } = await session.turn();
  assert.ok(scene.notificationsIn(requests[0], scene.task("a").id)[0]);
  await eventually(() => scene.task("a").notified);
});

testInstaller(gemini, configureGemini, "cat ~/.gemini/{settings,trustedFolders}.json");
