import type { Driver } from "../support/driver.ts";

export const opencode: Driver = {
  name: "opencode",
  executable: `opencode-linux-${process.arch}/bin/opencode`,
  setUp(scene) {
    Object.assign(scene.sandbox.environment, {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      // It fetches its own plugin library, and would retry for a minute before loading any plugin.
      npm_config_offline: "true",
    });
    const options = { baseURL: `${scene.model.url}/v1`, apiKey: "made-up" };
    const fake = { npm: "@ai-sdk/anthropic", options, models: { m: { name: "scripted" } } };
    scene.write(".config/opencode/opencode.json", { model: "fake/m", provider: { fake } });
    scene.sandbox.sh("bg-setup opencode");
  },
  commands: {
    start: "opencode",
    resume: "opencode --continue",
    print: "opencode run",
    printResumed: "opencode run --continue",
  },
  ready: /scripted[\s\S]*commands/,
  busy: /esc (again to )?interrupt/,
  clear: "/new",
  exit: "/exit",
  async interrupt(terminal) {
    terminal.press("Escape");
    await terminal.shows("again to interrupt");
    terminal.press("Escape");
  },
  shell: (command) => ({ tool: "bash", input: { command, description: "run" } }),
  subagent: (prompt) => ({
    tool: "task",
    input: { description: "help", prompt, subagent_type: "general" },
  }),
  wakes: true,
  compact: { command: "/compact", done: /Compaction[\s\S]*\bok\b/ },
};
