import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { eventually, SOURCE } from "../agents/support/sandbox.ts";
import { changeSettings, claude } from "./drivers/claude.ts";
import { linesAbout } from "./support/handovers.ts";
import { Hold } from "./support/model.ts";
import { twoWorktrees } from "./support/projects.ts";
import { hostTest, type Scene, toolReplies } from "./support/scene.ts";
import { testSituations } from "./support/situations.ts";

const FAILURE = "echo expected-$((6 * 7)); exit 1";

function addHook(scene: Scene, event: string, command: string): void {
  changeSettings(scene, { hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } });
}

testSituations(claude);

hostTest(claude, "the user's server is left alone, and a worktree gets its own", twoWorktrees);

hostTest(claude, "a task wakes the conversation after /clear, before any prompt", async (scene) => {
  const session = await scene.start();
  const before = await session.turn(scene.launch("a"));
  await session.clear();
  scene.finish("a");
  const request = await session.hears("a");
  assert.equal(linesAbout(scene, request, "a", "now yours").length, 1);
  assert.ok(!request.texts.join().includes(before.ending));
});

hostTest(claude, "/clear hands over even if the host cuts its end short", async (scene) => {
  scene.sandbox.environment.CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS = "1";
  const session = await scene.start();
  await session.turn(scene.launch("a"));
  await session.clear();
  scene.finish("a");
  assert.equal(linesAbout(scene, await session.hears("a"), "a", "now yours").length, 1);
});

for (const event of ["SessionEnd", "SessionStart"]) {
  hostTest(claude, `a task that ends at the ${event} of /clear wakes`, async (scene) => {
    const release = `SANDBOX='${scene.sandbox.root}' '${SOURCE}tests/support/bin/release' a`;
    addHook(scene, event, `! grep -q '"clear"' || { ${release}; sleep 1; }`);
    const session = await scene.start();
    await session.turn(scene.launch("a"));
    await session.clear();
    assert.equal(linesAbout(scene, await session.hears("a"), "a", "now yours").length, 1);
  });
}

hostTest(
  claude,
  "a failure is explained in 3 requests, or in 2 with waitSeconds",
  async (scene) => {
    const session = await scene.start();
    await session.turn(scene.launch("a", { command: `${scene.gate("a")}; ${FAILURE}` }));
    scene.finish("a");
    assert.match((await session.hears("a")).texts.join(), /expected-42/);
    assert.equal(scene.model.requests.length, 3);

    scene.awaited.add("b");
    const plan = await session.turn(scene.launch("b", { command: FAILURE, waitSeconds: 60 }));
    assert.match(toolReplies(plan).at(-1) ?? "", /expected-42/);
    await session.exit();
    assert.equal(scene.model.requests.length, 3 + 2);
    assert.ok(scene.task("b").notified);
  },
);

hostTest(claude, "a task of bg-run in Bash is heard of between two tool calls", async (scene) => {
  const session = await scene.start();
  const hold = new Hold();
  const plan = await session.begin(
    claude.shell("bg-run -n a gate a; false"),
    hold,
    claude.shell("true"),
  );
  await eventually(() => hold.reached);
  scene.finish("a");
  const queued =
    "grep -rqs 'enqueue.*Background task .* has ended' ~/.claude/projects && echo yes; :";
  await eventually(() => scene.sandbox.sh(queued), "the host to take the ring");
  hold.release();
  await session.ended(plan);
  assert.equal(await session.hears("a"), plan.requests.at(-1));
});

hostTest(claude, "a wake that is interrupted or refused is not marked", async (scene) => {
  const session = await scene.start();
  await session.turn(scene.launch("a"), scene.launch("b"));
  scene.model.script = () => new Promise(() => {});
  scene.finish("a");
  await eventually(() => scene.told(scene.task("a").id)[0]);
  await session.interrupt();
  scene.model.script = () => ({ status: 400 });
  scene.finish("b");
  await session.terminal.shows("API Error");
  await session.exit();
  assert.deepEqual([scene.task("a").notified, scene.task("b").notified], [false, false]);

  // Both come again, beside whatever the host has kept of the turns that failed.
  scene.model.script = () => undefined;
  scene.model.requests.length = 0;
  await (await scene.resume()).turn();
  await eventually(() => scene.task("a").notified && scene.task("b").notified);
  const last = scene.model.requests.at(-1);
  for (const name of ["a", "b"]) assert.ok(scene.notificationsIn(last, scene.task(name).id)[0]);
  scene.model.requests.length = 0;
  scene.awaited.add("a").add("b");
});

hostTest(claude, "a prompt that another hook blocks loses nothing", async (scene) => {
  addHook(scene, "UserPromptSubmit", "! grep -q forbidden || { echo not-now >&2; exit 2; }");
  const session = await scene.start();
  await session.turn(scene.launch("a", { triggerOnCompletion: false }));
  scene.finish("a");
  await session.submit("forbidden");
  await session.terminal.shows("not-now");
  assert.equal(scene.task("a").notified, false);
  // The host puts the prompt back.
  await session.terminal.shows(/❯\sforbidden/);
  session.terminal.press("C-u");
  await session.hears("a", false);
});

hostTest(claude, "a task that outlives the conversation wakes it once resumed", async (scene) => {
  const first = await scene.start();
  await first.turn(scene.launch("a", { persist: true }));
  await first.exit();
  const session = await scene.resume();
  const waiter = "pgrep -f '[b]g-hook.*--rewake' | sed 's|.*|/proc/&/fd|' | xargs -r ls -l";
  await eventually(() =>
    scene.sandbox.sh(`${waiter}; :`).includes(`${scene.sandbox.root}/store/run/`),
  );
  scene.finish("a");
  await session.hears("a");
});

hostTest(claude, "a task has the directory and the variables of the shell", async (scene) => {
  addHook(scene, "SessionStart", `echo 'export FROM_HOOK=secret$((6 * 7))' >>"$CLAUDE_ENV_FILE"`);
  changeSettings(scene, { env: { FROM_SETTINGS: "set" } });
  const command = 'echo "$PWD $FROM_HOOK $FROM_SETTINGS $CLAUDE_CODE_SESSION_ID [$BASH_ENV]"';
  const session = await scene.start();
  await session.turn();
  await session.clear();
  scene.awaited.add("a");
  const plan = await session.turn(
    claude.shell(`mkdir sub; cd sub; ${command}`),
    scene.launch("a", { command, waitSeconds: 60 }),
  );
  const { id, owner } = scene.task("a");
  const expected = `${scene.sandbox.work}/sub secret42 set ${owner} []`;
  assert.equal(toolReplies(plan)[0], expected);
  assert.equal(scene.sandbox.sh(`bg-logs ${id}`), expected);
});

hostTest(claude, "the plugin approves nothing for the user", async (scene) => {
  changeSettings(scene, { permissions: { allow: [], defaultMode: "default" } });
  const session = await scene.start();
  const plan = await session.begin(scene.launch("a", { command: "touch ran", waitSeconds: 60 }));
  await session.terminal.shows("Do you want to proceed?");
  assert.deepEqual(scene.sandbox.tasks(), []);
  // The host ignores a key that comes just after the question.
  await eventually(() => {
    session.terminal.press("Enter");
    return scene.sandbox.tasks().length > 0;
  });
  scene.awaited.add("a");
  await session.ended(plan);
  assert.ok(existsSync(join(scene.sandbox.work, "ran")));
});
