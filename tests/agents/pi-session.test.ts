import assert from "node:assert/strict";
import { test } from "node:test";
import { Terminal } from "../hosts/support/terminal.ts";
import { EXTENSION, notifiedIn, PI_ARGUMENTS, Pi, prepare, startPi } from "./support/pi.ts";
import { BIN, eventually } from "./support/sandbox.ts";

const RESUME = ["-e", EXTENSION, "--continue"];

test("a notification that Pi took before a crash is acknowledged, not repeated", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  const { id } = (await pi.call("bg_run", { command: "gate a" })).details.task;
  sandbox.finish("a", id);
  await pi.idleAfter(2);
  await eventually(() => sandbox.task(id).notified);
  await pi.crash();
  sandbox.sh(
    "sqlite3 -cmd '.timeout 5000' $BG_HOME/tasks.db 'UPDATE tasks SET pending = 1, notified = 0'",
  );

  const resumed = new Pi(sandbox, model, RESUME);
  await eventually(() => sandbox.task(id).notified);
  await resumed.prompt("anything new?");
  assert.equal(model.requests.length, 4);
  assert.deepEqual(notifiedIn(model.requests[3]?.texts), [id]);
});

test("a new session stops the last one's tasks, and takes over those that persist", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  const stopped = (await pi.call("bg_run", { command: "gate a" })).details.task.id;
  const kept = (await pi.call("bg_run", { command: "gate b", persist: true })).details.task.id;
  await pi.send({ type: "new_session" });
  assert.equal(sandbox.task(stopped).reason, "shutdown");
  sandbox.finish("b", kept);

  const own = (await pi.call("bash", { command: "bg-run gate c" })).text.trim();
  await eventually(() => pi.footer()?.startsWith("bg: 1 running"));
  sandbox.finish("c", own);
  await pi.idleAfter(4);
  assert.deepEqual(notifiedIn(model.requests.at(-1)?.texts), [kept, own]);
  assert.equal(sandbox.task(kept).owner, sandbox.task(own).owner);
});

test("the tasks of an owner that the user named outlive the session", async (t) => {
  const { sandbox, model } = await prepare(t);
  sandbox.environment.BG_OWNER = "me";
  const pi = new Pi(sandbox, model);
  const { task } = (await pi.call("bg_run", { command: "gate a" })).details;
  await pi.quit();
  assert.deepEqual([task.owner, sandbox.task(task.id).phase], ["me", "active"]);
});

test("inside a task, Pi reports its usage, and stops its tasks at the end", async (t) => {
  const { sandbox, model } = await prepare(t);
  const { prompt, ending } = model.plan({ tool: "bg_run", input: { command: "gate a" } });
  const id = sandbox.sh(`bg-run --agent pi ${PI_ARGUMENTS} -e '${EXTENSION}' -p '${prompt}'`);
  await eventually(() => sandbox.task(id).status !== "running");
  assert.equal(sandbox.sh(`bg-logs ${id}`), ending);
  assert.match(model.requests[1]?.last ?? "", /Nothing will wake you.*\nPi exits .* is stopped/);
  assert.equal(sandbox.tasks()[0]?.reason, "shutdown");

  const { contextUsage, ...usage } = JSON.parse(sandbox.sh(`bg-status --field telemetry ${id}`));
  assert.equal(contextUsage.tokens, 110);
  assert.deepEqual(usage, {
    model: "fake/m",
    tokenUsage: { input: 200, output: 20, cacheRead: 0, cacheWrite: 0, totalTokens: 220 },
    toolUsage: { total: 1, failed: 0, byName: { bg_run: 1 } },
  });
});

test("an installed extension finds the executables beside itself", async (t) => {
  const { sandbox, model } = await prepare(t);
  sandbox.sh(`mkdir -p share/bg; cp -r '${EXTENSION}' share/bg/pi`);
  const path = sandbox.environment.PATH ?? "";
  sandbox.environment.PATH = path.replace(`${BIN}:`, "");
  const lost = new Pi(sandbox, model, ["-e", "./share/bg/pi"]);
  sandbox.environment.PATH = path;
  await eventually(() =>
    /tools: Cannot run bg-mcp: it is neither on PATH/.test(lost.notices().join()),
  );
  await lost.quit();

  sandbox.sh(`ln -s '${BIN}' bin`);
  sandbox.environment.PATH = path.replace(`${BIN}:`, "");
  const pi = new Pi(sandbox, model, ["-e", "./share/bg/pi"]);
  sandbox.environment.PATH = path;
  const { id } = (await pi.call("bg_run", { command: "gate a" })).details.task;
  sandbox.finish("a", id);
  await eventually(() => sandbox.task(id).notified);
});

test("the terminal shows the footer and the notification, and /reload stops tasks", async (t) => {
  const { sandbox } = await prepare(t);
  const terminal = new Terminal(sandbox, `pi ${PI_ARGUMENTS} -e '${EXTENSION}'`);
  await terminal.shows(/\[Extensions\]/);

  await terminal.type("/bg gate a 7");
  await terminal.shows(/bg: 1 running/);
  const id = sandbox.tasks()[0]?.id ?? "";
  sandbox.finish("a", id);
  await terminal.shows(
    new RegExp(`Task failed: gate a 7 ${id}\\s+Exited with code 7\\s+/\\S+${id}.output`),
  );
  await terminal.type("/bg gate b");
  await terminal.shows(/bg: 1 running, 1 failed/);
  await terminal.type("/reload");
  await terminal.shows(/bg: 1 failed, 1 killed/);
  assert.deepEqual([sandbox.tasks()[0]?.reason, sandbox.tasks()[0]?.notified], ["shutdown", false]);
});
