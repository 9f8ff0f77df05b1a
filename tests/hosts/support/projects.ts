// A project that the user has brought up, and a worktree of it that the agent brings up.

import assert from "node:assert/strict";
import { eventually, SOURCE } from "../../agents/support/sandbox.ts";
import { type Scene, toolReplies } from "./scene.ts";

export async function twoWorktrees(scene: Scene): Promise<void> {
  const { sandbox } = scene;
  const serve = `${SOURCE}tests/support/bin/serve`;
  sandbox.sh(`echo 'task.api = { run = ["${serve}", "api"], port = "auto" }' >bg.toml
    git init -q -b main; git add bg.toml; git -c user.name=t -c user.email=t@localhost commit -qm t
    git worktree add -q ../fix; BG_OWNER=user bg-up`);
  const portIn = (folder: string) => sandbox.sh(`cd ${folder}; bg-status --field port api`).trim();
  const running = () => sandbox.tasks().filter(({ status }) => status === "running");

  const session = await scene.start();
  const plan = await session.turn(
    { tool: "bg_up", input: {} },
    { tool: "bg_up", input: { cwd: "../fix" } },
  );
  const [found, started] = toolReplies(plan).slice(-2);
  assert.match(found ?? "", new RegExp(`api +ready +${portIn(".")} .*left alone`));
  assert.match(started ?? "", new RegExp(`api +ready +${portIn("../fix")} .*started`));
  assert.notEqual(portIn("."), portIn("../fix"));
  assert.equal(sandbox.tasks().length, 2);

  await session.exit();
  await eventually(() => running().length === 1, "the agent's own server to be stopped");
  assert.equal(running()[0]?.owner, "user");
}
