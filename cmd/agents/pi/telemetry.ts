import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { call } from "./executables.ts";

/** Reports the model and its usage to the task that Pi runs in, after each answer and tool call. */
export function reportTelemetry(pi: ExtensionAPI): void {
  const tokenUsage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0 };
  const callsByTool = new Map<string, number>();
  let total = 0;
  let failed = 0;
  let reports: Promise<unknown> = Promise.resolve();
  let warned = false;

  // In order, and without holding up the agent.
  const report = (context: ExtensionContext) => {
    const input = JSON.stringify({
      model: context.model && `${context.model.provider}/${context.model.id}`,
      contextUsage: context.getContextUsage(),
      tokenUsage,
      toolUsage: { total, failed, byName: Object.fromEntries(callsByTool) },
    });
    reports = reports
      .then(() => call("bg-report", ["--json", "-"], { input }))
      .catch((error: Error) => {
        if (!warned) console.error(`bg: Cannot report telemetry: ${error.message}`);
        warned = true;
      });
  };

  pi.on("message_end", ({ message }, context) => {
    if (message.role !== "assistant") return;
    for (const kind of Object.keys(tokenUsage) as (keyof typeof tokenUsage)[]) {
      tokenUsage[kind] += message.usage[kind];
    }
    report(context);
  });
  pi.on("tool_execution_end", ({ toolName, isError }, context) => {
    total += 1;
    if (isError) failed += 1;
    callsByTool.set(toolName, (callsByTool.get(toolName) ?? 0) + 1);
    report(context);
  });
  pi.on("session_shutdown", async (_event, context) => {
    // Only now does the context's usage count the last answer.
    report(context);
    await reports;
  });
}
