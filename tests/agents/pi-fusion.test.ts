import assert from "node:assert/strict";
import { test } from "node:test";
import { notifiedIn, startPi } from "./support/pi.ts";
import { eventually } from "./support/sandbox.ts";

const QUESTION = "@why isn't $(this) --fast?";

test("Fusion goes from launch to result, with three candidates at once", async (t) => {
  const { sandbox, model, pi } = await startPi(t);
  const waiting: ((answer: string) => void)[] = [];
  let withoutTools = 0;
  model.script = ({ last, tools }) => {
    if (tools.length === 0) withoutTools += 1;
    const [taskId] = notifiedIn([last]);
    if (taskId) return { tool: "bg_result", input: { taskId } };
    if (last === QUESTION) return new Promise((answer) => waiting.push(answer));
    if (!last.startsWith("{")) return undefined;
    const { prompt, answers } = JSON.parse(last);
    return `${prompt} ${answers.map((answer: string) => answer.trim()).join("+")}`;
  };
  const { task } = (await pi.call("fusion_reason", { prompt: QUESTION })).details;
  await eventually(() => waiting.length === 3);
  for (const [index, answer] of waiting.entries()) answer(`answer${index}`);

  await pi.idleAfter(2);
  assert.equal(model.requests.at(-1)?.last, `${QUESTION} answer0+answer1+answer2\n`);
  assert.equal(withoutTools, 4);
  assert.deepEqual(
    sandbox
      .tasks()
      .map(({ id, isAgent, telemetry }) => [
        id,
        isAgent,
        (telemetry as { progress: number }).progress,
      ]),
    [[task.id, true, 1]],
  );
});

test("/fusion only notifies, and bg_result names the stage that failed", async (t) => {
  const { model, pi } = await startPi(t);
  model.script = ({ last }) => (last === QUESTION ? { status: 400 } : undefined);
  assert.equal(await pi.command("/fusion"), "The prompt is empty");
  assert.match(await pi.command(`/fusion ${QUESTION}`), /starts no turn/);
  await eventually(() => pi.all("message_end")[0]);
  assert.deepEqual(pi.all("agent_start"), []);

  const { isError, text } = await pi.call("bg_result", { taskId: "last" });
  assert.equal(isError, true);
  assert.match(text, /Fusion failed at candidate \d/);
});
