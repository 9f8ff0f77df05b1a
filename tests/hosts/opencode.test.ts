import assert from "node:assert/strict";
import { opencode } from "./drivers/opencode.ts";
import { hostTest } from "./support/scene.ts";
import { namesInProject, testSituations } from "./support/situations.ts";

testSituations(opencode);

hostTest(opencode, "a name means the task in this project", namesInProject);

hostTest(opencode, "a task from the shell wakes the agent that was in use", async (scene) => {
  const session = await scene.start("opencode --agent plan");
  await session.turn(opencode.shell(`bg-run --name a -c "${scene.gate("a")}"`));
  scene.finish("a");
  await session.hears("a");
  await session.terminal.shows("noted");
  assert.match(session.terminal.screen(), /noted\s+\S+\s+Plan /);
});

hostTest(opencode, "an outcome within waitSeconds is the one delivery", async (scene) => {
  const session = await scene.start();
  scene.awaited.add("a");
  const plan = await session.turn(scene.launch("a", { command: "pwd", waitSeconds: 60 }));
  assert.ok(plan.requests.at(-1)?.last.includes(`| ${scene.sandbox.work}`));
  await session.turn();
  assert.equal(scene.model.requests.length, 3);
  assert.deepEqual(scene.told(scene.task("a").id), []);
});
