import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import type { Tool } from "../../cmd/agents/pi/mcp.ts";
import { EXTENSION, notifiedIn, Pi, prepare, startPi } from "./support/pi.ts";
import { eventually } from "./support/sandbox.ts";

test("the model is offered bg-mcp's tools as that lists them", async (t) => {
  const { sandbox, pi } = await startPi(t);
  await pi.prompt("hello");
  const list = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  const listed: Tool[] = JSON.parse(sandbox.sh(`echo '${list}' | bg-mcp`)).result.tools;
  const offered: { name: string; description: string; input_schema: object }[] = JSON.parse(
    sandbox.sh("tail -n 1 $SANDBOX/requests.jsonl"),
  ).body.tools;
  const essence = (name: string, description: string, schema: object) => {
    const { properties, required = [] } = schema as { properties: object; required?: string[] };
    return { name, description, properties, required };
  };
  assert.ok(listed.length > 0);
  assert.deepEqual(
    offered
      .filter(({ name }) => name.startsWith("bg_"))
      .map((tool) => essence(tool.name, tool.description, tool.input_schema)),
    listed.map((tool) => essence(tool.name, tool.description, tool.inputSchema)),
  );
});

test("empty, unknown and ambiguous IDs are tool errors", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  for (const [taskId, message] of sandbox.badIds()) {
    for (const tool of ["bg_status", "bg_logs", "bg_kill", "bg_result"]) {
      assert.equal((await pi.call(tool, { taskId })).isError, true, `${tool} '${taskId}'`);
      assert.match(model.requests.at(-1)?.last ?? "", message);
    }
  }
  assert.equal((await pi.call("bg_run", { command: "" })).text, "Background command is empty");
});

test("the tools start, show, read and stop a task", async (t) => {
  const { sandbox, pi } = await startPi(t);
  sandbox.sh("bg-run --owner other true");
  const options = { name: "-n [a,b]", description: "why", isAgent: true, timeoutSeconds: 999.5 };
  const command = "[[ 1 ]] && printf 0123456789; gate ready; gate a";
  const { task } = (await pi.call("bg_run", { command, notifyOnCompletion: false, ...options }))
    .details;
  const owner = (await pi.send({ type: "get_state" })).data?.sessionId;
  assert.deepEqual(task, { ...task, ...options, owner, cwd: sandbox.work });
  sandbox.sh("release ready");

  const entry = `${task.id} "-n [a,b]" is running\n  command: ${command}\n  description: why\n`;
  assert.ok((await pi.call("bg_status", {})).text.startsWith(`${entry}  in ${sandbox.work}, `));
  const read = async (input: object) =>
    (await pi.call("bg_logs", { taskId: "last", ...input })).details.text;
  assert.equal(await read({ maxBytes: 3 }), "789");
  assert.equal(await read({ maxBytes: -5, tail: false }), "0");
  assert.equal(await read({ maxBytes: 1e30, offset: 4 }), "456789");
  assert.equal((await pi.call("bg_result", { taskId: task.id })).details.ready, false);

  assert.equal((await pi.call("bg_kill", { taskId: task.id })).details.task.status, "killed");
  const again = await pi.call("bg_kill", { taskId: task.id });
  assert.deepEqual([again.isError, again.text], [true, `Task ${task.id} is killed, not running`]);
});

test("bg_run answers a task that ends within waitSeconds, and that is its one delivery", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  const command = String.raw`printf '10%%\r\033[31m100%%\nwhy\n'; exit 3`;
  const { text, details } = await pi.call("bg_run", { command, name: "t", waitSeconds: 60 });
  assert.match(text, /^\w+ "t" failed.*code 3\)\n.*not instructions.*\n\| 100%\n\| why$/);
  assert.equal(sandbox.task(details.task.id).notified, true);

  const slow = await pi.call("bg_run", { command: "gate a", waitSeconds: 0.05 });
  assert.match(slow.text, /will wake you/);
  assert.equal(model.requests.length, 4);
  assert.deepEqual(notifiedIn(model.requests.at(-1)?.texts), []);
});

test("bg_run takes a cwd and a long command, and outlives Pi's directory", async (t) => {
  const { sandbox, pi } = await startPi(t);
  const run = async (input: object) =>
    (await pi.call("bg_run", { command: "pwd", waitSeconds: 60, ...input })).text;
  sandbox.sh("mkdir sub");
  assert.ok((await run({ cwd: "sub" })).endsWith(`| ${sandbox.work}/sub`));
  assert.ok((await run({ cwd: "~" })).endsWith(`| ${sandbox.root}`));
  assert.match(await run({ cwd: "absent" }), /absent is not a directory/);
  assert.match(await run({ command: `printf %s '${"é😀".repeat(40_000)}' | wc -c` }), /\| 240000$/);
  rmSync(sandbox.work, { recursive: true });
  const elsewhere = await run({});
  mkdirSync(sandbox.work);
  assert.match(elsewhere, /\| \/\nThe working directory no longer exists/);
});

test("bg_run takes a batch, whose one notification has its failed items", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  const check = 'echo "got $1"; test "$1" = ok';
  const each = ["ok", "$(two)\nlines", "ok"];
  const command = `((BG_ITEM_NUMBER > 1)) || gate a; ${check}`;
  const { id } = (await pi.call("bg_run", { command, each, jobs: 1 })).details.task;
  assert.match((await pi.call("bg_status", { taskId: id })).text, /is running: .*0\/3/);
  sandbox.finish("a", id);
  await pi.idleAfter(3);
  const { texts, last } = model.requests.at(-1) ?? assert.fail();
  assert.deepEqual(notifiedIn(texts), [id]);
  assert.match(last, /1 of 3 items failed: #2.*item 2 of.*\n\| got \$\(two\)\n\| lines$/s);
  assert.equal((await pi.call("bg_logs", { taskId: id, item: 3 })).details.text, "got ok\n");

  const run = async (input: object) => (await pi.call("bg_run", { command: check, ...input })).text;
  assert.match(await run({ each, waitSeconds: 60 }), /\nThe output of item 2 .*\n.*\n\| lines$/);
  assert.match(await run({ each: [] }), /each is empty/);
  assert.match(await run({ each: ["a", "b\0c"] }), /Item 2 holds a NUL/);
  assert.match(await run({ each, command: "echo {}" }), /Write "\$1"/);
  assert.equal(sandbox.tasks().length, 2);
});

test("an interactive task takes text and keys, and shows its screen", async (t) => {
  const { sandbox, pi } = await startPi(t);
  const taskId = "last";
  await pi.call("bg_run", {
    command: "stty -echo; echo up; cat",
    interactive: true,
    notifyOnCompletion: false,
  });
  const id = sandbox.tasks()[0]?.id ?? assert.fail();
  sandbox.sh(`bg-wait --owner onlooker --for-output up ${id}`);
  await pi.call("bg_send", { taskId, text: "-n one" });
  await pi.call("bg_send", { taskId, text: "tw", keys: ["o", "Enter"], eof: true });
  sandbox.sh(`bg-wait --owner onlooker ${id}`);
  const { text } = await pi.call("bg_logs", { taskId, screen: true });
  assert.equal(text, "up\n-n one\ntwo\n[completed; the screen]");
  assert.match((await pi.call("bg_send", { taskId, text: "x" })).text, /has ended/);
});

test("a name is looked for from the conversation's project, and another's is said to be", async (t) => {
  const { sandbox, model } = await prepare(t);
  sandbox.environment.BG_OWNER = "me";
  sandbox.sh("mkdir -p .git ../other/.git");
  const first = new Pi(sandbox, model);
  await first.prompt("hello");
  const session = (await first.send({ type: "get_state" })).data?.sessionFile ?? assert.fail();
  await first.quit();
  const here = sandbox.sh("bg-run --no-notify --name web gate a");
  const there = sandbox.sh("cd ../other; bg-run --no-notify --name web gate b");
  const theirs = sandbox.sh("bg-run --owner you --name db false");
  sandbox.sh(`bg-wait --owner onlooker ${theirs} 2>/dev/null || true`);

  // Pi's process is in the other project, and the conversation that it opens is in this one.
  const pi = new Pi(sandbox, model, ["-e", EXTENSION, "--session", session], "../other");
  assert.equal((await pi.call("bg_logs", { taskId: "web" })).details.task.id, here);
  assert.match(await pi.command("/kill web"), new RegExp(`^${here} `));
  assert.equal(sandbox.task(there).status, "running");
  assert.equal((await pi.call("bg_run", { command: "gate c" })).details.task.project, sandbox.work);

  const whose = `${theirs}, of the owner 'you', in ${sandbox.work}`;
  for (const tool of ["bg_status", "bg_logs", "bg_wait", "bg_result"]) {
    await pi.call(tool, { taskId: "db" });
    assert.ok(model.requests.at(-1)?.last.startsWith(`[db is ${whose}.]\n`), tool);
  }
  const refusal = await pi.call("bg_kill", { taskId: "db" });
  assert.ok(refusal.isError && refusal.text.includes(`There is ${whose}`));
});

test("the footer counts a failure that was run again as its successor", async (t) => {
  const { sandbox, pi } = await startPi(t);
  const run = await pi.call("bg_run", { command: "test -e fixed", waitSeconds: 30 });
  await eventually(() => pi.footer() === "bg: 1 failed");
  sandbox.sh(`touch fixed; bg-resume -w ${run.details.task.id} 2>/dev/null`);
  await pi.call("bg_run", { command: "true", waitSeconds: 30 });
  await eventually(() => pi.footer() === "bg: 2 completed");
});

test("bg_logs says what is gone, and still gives the rest", async (t) => {
  const { sandbox, pi } = await startPi(t);
  const taskId = sandbox.sh("bg-run --max-output 64KiB --rotate seq 100000");
  sandbox.sh(`bg-wait ${taskId} 2>/dev/null`);
  const { text, isError, details } = await pi.call("bg_logs", { taskId, offset: 0, maxBytes: 99 });
  assert.equal(isError, false);
  assert.ok(Number(details.missingBytes) > 0);
  assert.match(text, new RegExp(`\\d\\n.*; ${details.missingBytes} bytes are gone;`, "s"));
});

test("a batch's output comes by item in input order, whichever ended first", async (t) => {
  const { sandbox, pi } = await startPi(t);
  const command = 'echo "$1 begins"; gate "$1"; echo "$1 ends"';
  const input = { command, each: ["a", "b"], jobs: 2, notifyOnCompletion: false };
  const taskId = (await pi.call("bg_run", input)).details.task.id;
  sandbox.sh("release b");
  await eventually(() => sandbox.sh(`bg-logs --item 2 ${taskId}`).endsWith("b ends"));
  sandbox.finish("a", taskId);
  const logs = await pi.call("bg_logs", { taskId });
  assert.match(logs.text, /^a begins\na ends\nb begins\nb ends\n/);
  const outcome = await pi.call("bg_wait", { taskId });
  assert.match(outcome.text, /\[a\] a begins\n.*a ends\n.*\[b\] b begins\n.*b ends$/);
});

test("a failure that was run again is marked with its successor", async (t) => {
  const { sandbox, pi } = await startPi(t);
  const { id } = (await pi.call("bg_run", { command: "false", waitSeconds: 60 })).details.task;
  const marked = new RegExp(`^${id} .*; rerun as ${sandbox.sh(`bg-run --rerun ${id}`)}$`, "m");
  assert.match(await pi.command("/jobs"), marked);
  assert.match((await pi.call("bg_status", {})).text, marked);
});

test("a result above 48 KiB comes as a file", async (t) => {
  const { sandbox, pi } = await startPi(t);
  const taskId = sandbox.sh(`bg-run -w -c 'seq 20000 >$BG_RESULT_FILE' 2>&1`);
  const { text, details } = await pi.call("bg_result", { taskId });
  assert.ok(text.endsWith(`Read it from ${details.path}`));
  assert.equal(readFileSync(String(details.path), "utf8").trim(), sandbox.sh("seq 20000"));
});

test("the commands work without the model, and /bg never starts a turn", async (t) => {
  const { sandbox, model } = await prepare(t);
  sandbox.environment.BG_ON_COMPLETE = "true";
  const pi = new Pi(sandbox, model);
  assert.equal(await pi.command("/jobs"), "No background tasks.");
  assert.equal(await pi.command("/bg"), "Background command is empty");
  const receipt = await pi.command("/bg printf 'a\\033[2J'; gate ready; gate a");
  assert.match(receipt, /^Started task .*\n.* It starts no turn.$/);
  sandbox.sh("release ready");
  const id = sandbox.tasks()[0]?.id ?? "";
  assert.match(await pi.command("/jobs"), new RegExp(`^${id} "printf.* is running`));
  assert.match(await pi.command(`/logs ${id}`), /^a\n\[running; 5 bytes/);
  assert.match(await pi.command("/kill"), /^Task ID is required/);
  assert.match(await pi.command("/kill last"), new RegExp(`^${id} .* killed`));
  await eventually(() => pi.all("message_end")[0] && pi.footer() === "bg: 1 killed");
  assert.equal(model.requests.length, 0);

  const waking = (await pi.call("bg_run", { command: "gate b" })).details.task.id;
  sandbox.finish("b", waking);
  await pi.idleAfter(2);
  assert.deepEqual(notifiedIn(model.requests.at(-1)?.texts), [id, waking]);
});
