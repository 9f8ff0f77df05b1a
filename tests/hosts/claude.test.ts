import assert from "node:assert/strict";
import { eventually } from "../agents/support/sandbox.ts";
import { claude } from "./drivers/claude.ts";
import { Hold } from "./support/model.ts";
import { hostTest, toolReplies } from "./support/scene.ts";

hostTest(claude, "the driver works the host", async (scene) => {
  const session = await scene.start();
  assert.deepEqual(toolReplies(await session.turn(claude.shell("echo hello"))), ["hello"]);
  const hold = new Hold();
  await session.begin(claude.shell("true"), hold);
  await eventually(() => hold.reached);
  await session.interrupt();
  await session.clear();
  await session.turn();
  await session.exit();
  await (await scene.resume()).turn();
  const plan = scene.model.plan();
  assert.equal((await scene.print(plan)).trim(), plan.ending);
});
