import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { eventually, Sandbox, type Snapshot } from "./support/sandbox.ts";

interface CallOptions {
  signal?: AbortSignal;
  onprogress?: (progress: { progress: number; message?: string }) => void;
}

interface ToolResult {
  content: { text: string }[];
  structuredContent: { task: Snapshot } & Record<string, unknown>;
  isError?: boolean;
}

/** What the two clients have in common. */
interface Connection {
  client: Client | SdkClient;
  call(name: string, input: Record<string, unknown>, options?: CallOptions): Promise<ToolResult>;
}

type Server = ConstructorParameters<typeof SdkTransport>[0];
const IDENTITY = { name: "bg-tests", version: "1" };

async function withHandshake(server: Server): Promise<Connection> {
  const client = new SdkClient(IDENTITY);
  await client.connect(new SdkTransport(server));
  return {
    client,
    call: async (name, input, options) =>
      (await client.callTool({ name, arguments: input }, undefined, options)) as never,
  };
}

async function withDiscovery(server: Server): Promise<Connection> {
  const client = new Client(IDENTITY, { versionNegotiation: { mode: "auto" } });
  await client.connect(new StdioClientTransport(server));
  assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
  return {
    client,
    call: async (name, input, options) =>
      (await client.callTool({ name, arguments: input }, options)) as never,
  };
}

for (const [family, connect] of Object.entries({ sdk: withHandshake, client: withDiscovery })) {
  const start = async (t: TestContext) => {
    const sandbox = new Sandbox(t);
    const connection = await connect({
      command: "bg-mcp",
      env: sandbox.environment,
      cwd: sandbox.work,
    });
    sandbox.defer(() => connection.client.close());
    const run = async (command: string) =>
      (await connection.call("bg_run", { command })).structuredContent.task.id;
    return { sandbox, run, ...connection };
  };

  test(`MCP ${family}: a task goes from bg_run through bg_wait to its output and result`, async (t) => {
    const { sandbox, client, call, run } = await start(t);
    assert.deepEqual(
      (await client.listTools()).tools.map((tool) => tool.name),
      ["bg_run", "bg_status", "bg_logs", "bg_send", "bg_kill", "bg_result", "bg_wait", "bg_up"],
    );
    const taskId = await run(
      "printf 0123456789; gate a; bg-report -m halfway; gate b; echo 42 >$BG_RESULT_FILE",
    );
    assert.equal((await call("bg_result", { taskId })).structuredContent.ready, false);
    const early = await call("bg_wait", { taskId, timeoutSeconds: 0.01 });
    assert.equal(early.structuredContent.timedOut, true);

    const reports: (string | undefined)[] = [];
    const wait = call(
      "bg_wait",
      { taskId },
      { onprogress: ({ message }) => reports.push(message) },
    );
    await eventually(() => reports.length > 0);
    sandbox.sh("release a");
    await eventually(() => reports.at(-1)?.endsWith("halfway"));
    assert.match((await call("bg_status", {})).content[0]?.text ?? "", /is running: halfway/);
    sandbox.sh("release b");
    assert.match((await wait).content[0]?.text ?? "", /<status>completed</);
    await eventually(() => sandbox.task(taskId).notified);

    const read = async (input: object) =>
      (await call("bg_logs", { taskId, ...input })).structuredContent.text;
    assert.equal(await read({ maxBytes: 3 }), "789");
    assert.equal(await read({ maxBytes: 0, tail: false }), "0123456789");
    assert.equal(await read({ offset: 4 }), "456789");
    const { result, firstRetrieval } = (await call("bg_result", { taskId })).structuredContent;
    assert.deepEqual([result, firstRetrieval], ["42\n", true]);
  });

  test(`MCP ${family}: a cancelled wait leaves the task running, and bg_kill stops it`, async (t) => {
    const { sandbox, call, run } = await start(t);
    const taskId = await run("gate a");
    const cancel = new AbortController();
    const options = { signal: cancel.signal, onprogress: () => cancel.abort() };
    await assert.rejects(call("bg_wait", { taskId }, options), /abort/i);
    assert.equal((await call("bg_kill", { taskId })).structuredContent.task.status, "killed");
    await eventually(() => sandbox.task(taskId).notified);
    const again = await call("bg_kill", { taskId });
    assert.equal(again.content[0]?.text, `Task ${taskId} is killed, not running`);
  });

  test(`MCP ${family}: bad IDs, unknown tools and oversized messages are errors`, async (t) => {
    const { sandbox, call } = await start(t);
    await assert.rejects(call("bg_nothing", {}), { code: -32602 });
    await assert.rejects(call("bg_run", { command: "x".repeat(2e6) }), /limit of 1 MiB/);
    for (const [taskId, message] of sandbox.badIds()) {
      for (const tool of ["bg_status", "bg_logs", "bg_kill", "bg_result", "bg_wait"]) {
        const { isError, content } = await call(tool, { taskId });
        assert.equal(isError, true, `${tool} '${taskId}'`);
        assert.match(content[0]?.text ?? "", message);
      }
    }
  });

  test(`MCP ${family}: a task outlives the host, and its notification stays pending`, async (t) => {
    const { sandbox, client, run } = await start(t);
    const id = await run("gate a");
    await client.close();
    sandbox.finish("a", id);
    assert.match(sandbox.sh("bg-inbox"), new RegExp(`^${id} "gate a" completed`));
  });
}
