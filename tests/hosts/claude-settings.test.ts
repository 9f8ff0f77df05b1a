// The settings that release 0.1.0 printed, alone and beside the plugin.

import { describe } from "node:test";
import { eventually } from "../agents/support/sandbox.ts";
import { claudeWithBoth, claudeWithSettings } from "./drivers/claude.ts";
import { Hold } from "./support/model.ts";
import { hostTest } from "./support/scene.ts";
import { SITUATIONS, testSituations } from "./support/situations.ts";

describe("with the printed settings", () => {
  testSituations(claudeWithSettings, {
    // No hook of theirs runs between the launch and the next prompt.
    async "after Esc"(scene) {
      const session = await scene.start();
      const hold = new Hold();
      await session.begin(scene.launch("a"), hold);
      await eventually(() => hold.reached);
      await session.interrupt();
      scene.finish("a");
      await session.hears("a", false);
    },

    // Nothing tells the server that the call is a subagent's, so the receipt is the usual one.
    async subagent(scene) {
      const session = await scene.start();
      const inner = scene.model.plan(scene.launch("a"));
      await session.turn({ tool: "Agent", input: { description: "help", prompt: inner.prompt } });
      await eventually(() => inner.steps.length === 0, "the subagent to end");
      scene.finish("a");
      await session.hears("a");
    },
  });
});

for (const name of ["idle", "mid-turn", "on resume", "print mode"] as const) {
  hostTest(claudeWithBoth, `beside the settings, ${name}`, SITUATIONS[name]);
}
