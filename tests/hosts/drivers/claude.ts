import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Driver } from "../support/driver.ts";
import type { Scene } from "../support/scene.ts";

const KEY = "sk-ant-made-up-for-the-scripted-model";

function prepare(scene: Scene): void {
  Object.assign(scene.sandbox.environment, {
    ANTHROPIC_BASE_URL: scene.model.url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
    // On a busy machine, the host's own allowance may be over before a hook has run.
    CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS: "30000",
    // Print mode then waits for bg's tools, however busy the machine is.
    MCP_CONNECTION_NONBLOCKING: "0",
    MCP_CONNECT_TIMEOUT_MS: "60000",
    DISABLE_AUTOUPDATER: "1",
  });
  scene.write(".claude.json", {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [KEY.slice(-20)] },
    projects: { [scene.sandbox.work]: { hasTrustDialogAccepted: true } },
  });
  const allow = ["Bash", "mcp__bg", "mcp__plugin_bg_bg"];
  scene.write(".claude/settings.json", { permissions: { allow, defaultMode: "default" } });
}

/** Replaces these keys of the user's settings. */
export function changeSettings(scene: Scene, changes: object): void {
  const settings = readFileSync(join(scene.sandbox.root, ".claude/settings.json"), "utf8");
  scene.write(".claude/settings.json", { ...JSON.parse(settings), ...changes });
}

/** Each run keeps a log of its server, and looks for channels once it has the server's tools. */
function runsWithTools({ sandbox }: Scene): number {
  const folder = join(sandbox.root, ".cache/claude-cli-nodejs");
  if (!existsSync(folder)) return 0;
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => /\/mcp-logs-[^/]*bg\/[^/]*\.jsonl$/.test(path))
    .filter((log) => readFileSync(join(folder, log), "utf8").includes("Channel notifications"))
    .length;
}

export const claude: Driver = {
  name: "claude",
  executable: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  setUp(scene) {
    prepare(scene);
    scene.sandbox.sh("bg-setup claude");
  },
  commands: {
    start: "claude",
    resume: "claude --continue",
    print: "claude -p",
    printResumed: "claude --continue -p",
  },
  ready: /for shortcuts/,
  runsWithTools,
  busy: /esc to interrupt/,
  clear: "/clear",
  exit: "/exit",
  shell: (command) => ({ tool: "Bash", input: { command } }),
  subagent: (prompt) => ({ tool: "Agent", input: { description: "help", prompt } }),
  wakes: true,
  compact: { command: "/compact", done: /Compacted/ },
};
