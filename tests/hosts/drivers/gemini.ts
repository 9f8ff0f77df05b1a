import { eventually } from "../../agents/support/sandbox.ts";
import type { Driver } from "../support/driver.ts";
import type { Scene } from "../support/scene.ts";

const REDRAW_PATIENCE_MS = 5000;

/** Gemini CLI and its model, without bg. */
export function configureGemini(scene: Scene): void {
  Object.assign(scene.sandbox.environment, {
    GEMINI_API_KEY: "made-up",
    GOOGLE_GEMINI_BASE_URL: scene.model.url,
    GEMINI_MODEL: "gemini-2.5-flash",
    // It would otherwise start itself a second time, with a larger heap.
    GEMINI_CLI_NO_RELAUNCH: "true",
  });
  scene.write(".gemini/settings.json", {
    security: { auth: { selectedType: "gemini-api-key" } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
  });
  scene.write(".gemini/trustedFolders.json", { [scene.sandbox.work]: "TRUST_FOLDER" });
}

export const gemini: Driver = {
  name: "gemini",
  executable: "@google/gemini-cli/bundle/gemini.js",
  setUp(scene) {
    configureGemini(scene);
    scene.sandbox.sh("bg-setup gemini");
  },
  commands: {
    start: "gemini --yolo",
    resume: "gemini --yolo --resume latest",
    print: "gemini --yolo -p",
    printResumed: "gemini --yolo --resume latest -p",
  },
  ready: /Type your message/,
  busy: /esc to cancel|Executing Hook/,
  clear: "/clear",
  exit: "/quit",
  // When it is slow, it can take Enter for part of a paste, and keep the line in its input.
  // But a second Enter that comes before it has drawn the first would submit the line twice.
  async submit(terminal, line) {
    await terminal.type(line);
    let pressed = Date.now();
    await eventually(() => {
      const kept = terminal.screen().includes(` * ${line}`);
      if (kept && Date.now() - pressed > REDRAW_PATIENCE_MS) {
        terminal.press("Enter");
        pressed = Date.now();
      }
      return !kept;
    }, `Gemini CLI to take ${line}`);
  },
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  subagent: (prompt) => ({ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }),
  wakes: false,
  // A turn that begins sooner is dropped from the history.
  resumed: /ended\d+x/,
  compact: { command: "/compress", done: /history compressed|Compression was not|not compress/i },
  // It escapes what a hook adds.
  announces: (text, id) => new RegExp(`task-id(>|&gt;)${id}`).test(text),
};
