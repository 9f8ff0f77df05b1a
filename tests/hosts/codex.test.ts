import assert from "node:assert/strict";
import { eventually } from "../agents/support/sandbox.ts";
import { codex, configureCodex } from "./drivers/codex.ts";
import { alertIsHeard, launchServer, raiseAlert } from "./support/alerts.ts";
import { linesAbout } from "./support/handovers.ts";
import { testInstaller } from "./support/installer.ts";
import { Hold } from "./support/model.ts";
import { hostTest, type Scene, toolReplies } from "./support/scene.ts";
import { testSituations } from "./support/situations.ts";

// Codex holds its queue after Esc, so a ring would only start an empty turn after the user's next.
async function afterEscape(scene: Scene) {
  const session = await scene.start();
  const hold = new Hold();
  await session.begin(scene.launch("a"), hold);
  await eventually(() => hold.reached);
  await session.interrupt();
  scene.finish("a");
  await session.hears("a", false);
  const { requests } = await session.turn();
  assert.doesNotMatch(requests[0]?.texts.join() ?? assert.fail(), /message from bg/);
}

testSituations(codex, { "after Esc": afterEscape });

hostTest(codex, "/new hands over when Codex ends the old conversation", async (scene) => {
  // Late enough for the new one to be idle by then, as it may be after the usual minute.
  scene.sandbox.sh("sed -i '/^thread_unload_delay_secs/s/0/5/' ~/.codex/config.toml");
  const session = await scene.start();
  await session.turn(scene.launch("a"));
  const { owner } = scene.task("a");
  await session.clear("/new");
  const plan = await session.turn();
  await eventually(() => scene.task("a").owner !== owner, "the task to change hands");
  scene.finish("a");
  const request = await session.hears("a");
  assert.ok(request.texts.join().includes(plan.prompt));
  assert.equal(linesAbout(scene, request, "a", "now yours").length, 1);
});

hostTest(codex, "the exit of one window leaves another's tasks alone", async (scene) => {
  const first = await scene.start();
  await first.turn(scene.launch("a"));
  const second = await scene.start();
  await second.turn(scene.launch("b"));
  await second.exit();
  await eventually(() => scene.task("b").reason === "shutdown", "the task to be stopped");
  scene.finish("a");
  await first.hears("a");
});

hostTest(codex, "an alert at the end of a print run is not in the user's name", async (scene) => {
  const raise = () => raiseAlert(scene).then(() => "done");
  const plan = scene.model.plan(launchServer(scene), raise, { tool: "bg_status", input: {} });
  await scene.print(plan);
  const { messages } = await alertIsHeard(scene);
  const said = messages.filter(({ role }) => role === "user").map(({ text }) => text);
  assert.match(said.join(), /has an alert/);
  assert.doesNotMatch(said.join(), /ERROR/);
});

hostTest(codex, "a wake says nothing of the task in the user's name", async (scene) => {
  const session = await scene.start();
  const command = `echo its-$((6 * 7)); ${scene.gate("its-name", 1)}`;
  // The turn fails, so no Stop hook follows it.
  const plan = await session.begin(scene.launch("its-name", { command }), { status: 400 });
  await eventually(() => plan.requests.length === 2);
  await session.idle();
  scene.finish("its-name");
  const { messages } = await session.hears("its-name");
  const said = (role: string) => messages.filter((m) => m.role === role).map(({ text }) => text);
  assert.match(said("user").join(), /message from bg/);
  assert.doesNotMatch(said("user").join(), /its-/);
  assert.match(said("system").join(), /its-42/);
  await eventually(
    () => !/bg-hook/.test(scene.sandbox.sh(`ps e -C bg-hook | grep -F "$HOME " || true`)),
  );
});

hostTest(codex, "a notification comes within a turn, and counts once answered", async (scene) => {
  const session = await scene.start();
  const [first, second] = [new Hold(), new Hold()];
  await session.begin(scene.launch("a"), first, codex.shell("true"), second);
  await eventually(() => first.reached);
  scene.finish("a");
  first.release();
  await eventually(() => second.reached);
  assert.ok(scene.told(scene.task("a").id)[0]);
  assert.equal(scene.task("a").notified, false);
  second.release();
  await session.hears("a");
});

hostTest(codex, "a task has the directory and the variables of Codex's shell", async (scene) => {
  Object.assign(scene.sandbox.environment, { INHERITED: "inherited", EXCLUDED: "excluded" });
  const inner = scene.sandbox.sh("mkdir inner; git init -q; echo $PWD/inner");
  const command = 'echo "seen: $PWD $INHERITED $FROM_PROFILE [$EXCLUDED]"';
  const call = { tool: "bg_run", input: { command, name: "a", waitSeconds: 60 } };
  scene.awaited.add("a");
  const session = await scene.start("codex -C inner");
  const replies = toolReplies(await session.turn(codex.shell(command), call));
  assert.deepEqual(
    replies.join().match(/seen: \/[^\]]*\]/g),
    Array(2).fill(`seen: ${inner} inherited profile []`),
  );
});

hostTest(codex, "bg-run refuses in the sandbox, and works outside it", async (scene) => {
  const writable = `--add-dir ${scene.sandbox.environment.BG_HOME}`;
  const online = `${writable} -c sandbox_workspace_write.network_access=true`;
  scene.sandbox.sh("bg-run --owner other --wait true 2>&1");
  scene.awaited.add("true");
  const replyWith = async (options: string) => {
    const plan = scene.model.plan(codex.shell("bg-run -n a true"));
    await scene.print(plan, `${codex.commands.print} ${options}`);
    return toolReplies(plan).join();
  };
  for (const options of ["", writable, online]) {
    assert.match(await replyWith(`-s workspace-write ${options}`), /code 125.*Use the bg_run/s);
  }
  assert.equal(scene.sandbox.tasks().length, 1);
  assert.match(await replyWith("-s danger-full-access"), /code 0/);
  assert.notEqual(scene.task("a").owner, "default");
});

testInstaller(codex, configureCodex, "grep -vE '^$|bg|^source|^enabled' ~/.codex/config.toml");
