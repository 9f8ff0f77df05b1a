import type { Driver } from "../support/driver.ts";

const KEY = "sk-ant-made-up-for-the-scripted-model";

export const claude: Driver = {
  name: "claude",
  executable: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  setUp(scene) {
    Object.assign(scene.sandbox.environment, {
      ANTHROPIC_BASE_URL: scene.model.url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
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
  },
  commands: {
    start: "claude",
    resume: "claude --continue",
    print: "claude -p",
    printResumed: "claude --continue -p",
  },
  ready: /for shortcuts/,
  busy: /esc to interrupt/,
  clear: "/clear",
  exit: "/exit",
  shell: (command) => ({ tool: "Bash", input: { command } }),
  subagent: (prompt) => ({ tool: "Agent", input: { description: "help", prompt } }),
  wakes: true,
};
