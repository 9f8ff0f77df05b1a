import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { EXTENSION, notifiedIn, Pi, startPi } from "./support/pi.ts";
import { eventually, SOURCE } from "./support/sandbox.ts";

test("a notification stays pending until the model has answered it", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  const { id } = (await pi.call("bg_run", { command: "gate a 3", name: "<tests>" })).details.task;
  model.script = () => ({ status: 400 });
  sandbox.finish("a", id);
  await pi.idleAfter(2);
  assert.match(model.requests[2]?.last ?? "", /&lt;tests&gt;.*<status>failed<.*<exit-code>3</s);
  await pi.quit();
  assert.equal(sandbox.task(id).notified, false);

  model.script = () => undefined;
  await new Pi(sandbox, model, ["-e", EXTENSION, "--continue"]).prompt("anything new?");
  await eventually(() => sandbox.task(id).notified);
  assert.deepEqual(notifiedIn(model.requests.at(-1)?.texts), [id]);
});

test("each delivery mode makes the number of model requests that its receipt says", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  for (const [notify, trigger, requests, receipt] of [
    [false, false, 0, /no notification/],
    [false, true, 0, /no notification/],
    [true, false, 0, /Nothing will wake you/],
    [true, true, 1, /will wake you/],
  ] as const) {
    const input = { command: "gate a", notifyOnCompletion: notify, triggerOnCompletion: trigger };
    const { text, details } = await pi.call("bg_run", input);
    const { id } = details.task;
    assert.match(text, receipt);
    await eventually(() => pi.footer()?.includes("running"));
    const before = { requests: model.requests.length, turns: pi.all("agent_end").length };

    sandbox.finish("a", id);
    await eventually(() => !pi.footer()?.includes("running"));
    if (notify)
      await eventually(() => JSON.stringify(pi.all("message_end")).includes(`<task-id>${id}`));
    await pi.idleAfter(before.turns + requests);
    await pi.prompt("anything new?");
    assert.equal(model.requests.length - before.requests, requests + 1);
    assert.equal(notifiedIn(model.requests.at(-1)?.texts).includes(id), notify);
    await eventually(() => sandbox.task(id).notified === notify);
  }
});

for (const [ending, trigger] of [
  ["its end", true],
  ["its end", false],
  ["an abort", true],
] as const) {
  const kind = trigger ? "wake" : "do not wake";
  test(`notifications that ${kind} come during a turn, and survive ${ending}`, async (t) => {
    const { sandbox, model, pi } = await startPi(t);
    const ids: string[] = [];
    for (const gate of ["g0", "g1"]) {
      const input = { command: `gate ${gate}`, triggerOnCompletion: trigger };
      ids.push((await pi.call("bg_run", input)).details.task.id);
    }
    const resume = await pi.stall();
    for (const [index, id] of ids.entries()) sandbox.finish(`g${index}`, id);
    await eventually(() => pi.footer() === "bg: 2 completed");
    assert.ok(sandbox.tasks().every((task) => !task.notified));

    if (ending === "an abort") await pi.send({ type: "abort" });
    else resume();
    await pi.idleAfter(trigger ? 4 : 3);
    assert.equal(model.requests.length, trigger ? 6 : 5);
    await pi.prompt("anything new?");
    assert.deepEqual(notifiedIn(model.requests.at(-1)?.texts), ids);
    await eventually(() => sandbox.tasks().every((task) => task.notified));
  });
}

test("a notification that the agent has waited for during its turn is not sent", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  const { id } = (await pi.call("bg_run", { command: "gate a" })).details.task;
  const resume = await pi.stall();
  sandbox.finish("a", id);
  await eventually(() => pi.footer() === "bg: 1 completed");
  sandbox.sh(`bg-wait --owner ${sandbox.task(id).owner} ${id}`);

  resume();
  await pi.idleAfter(2);
  await pi.prompt("anything new?");
  assert.equal(model.requests.length, 4);
  assert.deepEqual(notifiedIn(model.requests.at(-1)?.texts), []);
});

test("bg_wait is the one delivery, and a wait that is aborted leaves the notification", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  const begin = async (tool: string, input: object) => {
    const updates = pi.all("tool_execution_update").length;
    await pi.send({ type: "prompt", message: model.plan({ tool, input }).prompt });
    await eventually(() => pi.all("tool_execution_update").length > updates);
  };
  const { id } = (await pi.call("bg_run", { command: "gate a; echo done" })).details.task;
  await begin("bg_wait", { taskId: id });
  sandbox.finish("a", id);
  await pi.idleAfter(2);
  assert.match(model.requests.at(-1)?.last ?? "", /completed.*\n\| done$/s);
  assert.equal(sandbox.task(id).notified, true);

  await begin("bg_run", { command: "gate b", waitSeconds: 600 });
  await eventually(() => pi.footer() === "bg: 1 running, 1 completed");
  await pi.send({ type: "abort" });
  await pi.idleAfter(3);
  const left = sandbox.tasks()[0]?.id ?? assert.fail();
  sandbox.finish("b", left);
  await pi.idleAfter(4);
  assert.deepEqual(notifiedIn(model.requests.at(-1)?.texts), [left]);
});

test("a send that fails is logged, stays pending, and is tried again", async (t) => {
  const faulty = join(SOURCE, "tests/agents/support/faulty.ts");
  const { sandbox, model, pi } = await startPi(t, ["-e", faulty]);
  const { id } = (await pi.call("bg_run", { command: "gate a" })).details.task;
  sandbox.finish("a", id);
  await eventually(() => String(sandbox.task(id).deliveryError).endsWith("the line is down"));
  assert.match(sandbox.sh("cat $BG_HOME/bg.log"), new RegExp(`${id} .*the line is down`));
  assert.match(pi.notices().join(), /the line is down/);

  await pi.prompt("after this turn the message is dropped");
  assert.equal(sandbox.task(id).notified, false);
  await pi.prompt("after this one it arrives");
  await eventually(() => sandbox.task(id).notified);
  await pi.idleAfter(4);
  assert.match(sandbox.sh("cat $BG_HOME/bg.log"), /did not keep the message/);
  assert.deepEqual(notifiedIn(model.requests.at(-1)?.texts), [id]);
});
