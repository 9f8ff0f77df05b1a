import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../../agents/support/sandbox.ts";
import type { Driver } from "../support/driver.ts";
import type { Model } from "../support/model.ts";

/** Makes the scripted model Pi's default, as fake/m. */
export function pointPiAt(model: Model, sandbox: Sandbox): void {
  const folder = join(sandbox.root, ".pi/agent");
  mkdirSync(folder, { recursive: true });
  const models = [{ id: "m" }];
  const fake = { baseUrl: model.url, api: "anthropic-messages", apiKey: "made-up", models };
  writeFileSync(join(folder, "models.json"), JSON.stringify({ providers: { fake } }));
  // By default a conversation this short has nothing to compact.
  const compaction = { keepRecentTokens: 1 };
  const settings = { defaultProvider: "fake", defaultModel: "m", compaction };
  writeFileSync(join(folder, "settings.json"), JSON.stringify(settings));
  sandbox.environment.PI_OFFLINE = "1";
}

export const pi: Driver = {
  name: "pi",
  executable: ".bin/pi",
  setUp({ model, sandbox }) {
    pointPiAt(model, sandbox);
    sandbox.sh("bg-setup pi");
  },
  commands: { start: "pi", resume: "pi -c", print: "pi -p", printResumed: "pi -c -p" },
  ready: /\[Extensions\]/,
  busy: /Working/,
  clear: "/new",
  exit: "/quit",
  shell: (command) => ({ tool: "bash", input: { command } }),
  wakes: true,
  stopsAtClear: true,
  compact: { command: "/compact", done: /Compacted from/ },
  wakesOnResume: true,
};
