import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Driver } from "../support/driver.ts";
import type { Scene } from "../support/scene.ts";

/** Codex and its model, without bg. */
export function configureCodex(scene: Scene, more = ""): void {
  const { environment, root, work } = scene.sandbox;
  // Codex makes no sandbox for a home that is in the temporary folder.
  Object.assign(environment, { SCRIPTED_KEY: "made-up", TMPDIR: `${root}/tmp` });
  scene.write("tmp/.keep", "");
  scene.write(".profile", `PATH='${environment.PATH}'\n`);
  scene.write(
    ".codex/config.toml",
    `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
disable_paste_burst = true
[model_providers.scripted]
name = "scripted"
base_url = "${scene.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[tui]
animations = false
[sandbox_workspace_write]
exclude_slash_tmp = true
[projects."${work}"]
trust_level = "trusted"
${more}
`,
  );
}

/** Writes what the user's "Trust all" would, so that no test has to wait for that question. */
export async function trustHooks({ sandbox }: Scene): Promise<void> {
  const options = { cwd: sandbox.work, env: sandbox.environment };
  const server = spawn("codex", ["app-server"], { ...options, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  send({ id: 2, method: "hooks/list", params: {} });
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    for (const { key, currentHash } of result.data[0].hooks) {
      const trust = `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`;
      appendFileSync(`${sandbox.root}/.codex/config.toml`, trust);
    }
    server.stdin.end();
  }
}

export const codex: Driver = {
  name: "codex",
  executable: "@openai/codex/bin/codex.js",
  setUp(scene) {
    configureCodex(scene);
  },
  commands: {
    start: "codex",
    resume: "codex resume --last",
    print: "codex exec --skip-git-repo-check",
    printResumed: "codex exec --skip-git-repo-check resume --last",
  },
  ready: /scripted .*work/,
  busy: /esc to interrupt/,
  clear: "/clear",
  exit: "/quit",
  shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
  subagent: (message) => ({ tool: "spawn_agent", input: { message } }),
  wakes: true,
};
