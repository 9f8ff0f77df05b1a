import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Driver } from "../support/driver.ts";
import type { Scene } from "../support/scene.ts";

// The user's own choice, which bg-setup never makes.
const APPROVE = 'default_tools_approval_mode = "approve"';

function addSettings({ sandbox }: Scene, text: string): void {
  appendFileSync(`${sandbox.root}/.codex/config.toml`, `\n${text}\n`);
}

/** Codex and its model, without bg. */
export function configureCodex(scene: Scene): void {
  const { environment, root, work } = scene.sandbox;
  // Codex makes no sandbox for a home that is in the temporary folder.
  Object.assign(environment, { SCRIPTED_KEY: "made-up", TMPDIR: `${root}/tmp` });
  scene.write("tmp/.keep", "");
  scene.write(".profile", `PATH='${environment.PATH}'\nexport FROM_PROFILE=profile\n`);
  scene.write(
    ".codex/config.toml",
    `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
disable_paste_burst = true
# By default a first prompt waits only a second for bg's tools, which a busy machine may miss.
mcp_optional_startup_grace_ms = 0
# By default a conversation ends a minute after it is left.
thread_unload_delay_secs = 0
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
[shell_environment_policy]
exclude = ["EXCLUDED"]
`,
  );
}

/** Writes what the user's "Trust all" would, so that no test has to wait for that question. */
async function trustHooks(scene: Scene): Promise<void> {
  const { sandbox } = scene;
  const options = { cwd: sandbox.work, env: sandbox.environment };
  const server = spawn("codex", ["app-server"], { ...options, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  send({ id: 2, method: "hooks/list", params: {} });
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    for (const { key, currentHash } of result.data[0].hooks) {
      // A plugin's hook has a second hash, of the plugin's files.
      const [hash, ofContent] = currentHash.split("/");
      addSettings(scene, `[hooks.state."${key}"]\ntrusted_hash = "${hash}"`);
      if (ofContent) addSettings(scene, `trusted_content_hash = "${ofContent}"`);
    }
    server.stdin.end();
  }
}

function addPlugin(scene: Scene): void {
  scene.sandbox.sh("bg-setup codex");
  addSettings(scene, `[plugins."bg@bg".mcp_servers.bg]\n${APPROVE}`);
}

export const codex: Driver = {
  name: "codex",
  executable: "@openai/codex/bin/codex.js",
  async setUp(scene) {
    configureCodex(scene);
    addPlugin(scene);
    await trustHooks(scene);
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
  compact: { command: "/compact", done: /Context compacted/ },
  // At the end of a turn of `codex exec`, it escapes the tags.
  announces: (text, id) => new RegExp(`task-id(>|&gt;)${id}`).test(text),
};
