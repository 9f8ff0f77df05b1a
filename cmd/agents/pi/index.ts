// The Pi extension. The tools are bg-mcp's, and the records are the store's and the session's.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./commands.ts";
import { Conversation } from "./conversation.ts";
import { NOTIFICATION_TYPE } from "./delivery.ts";
import { registerFusion } from "./fusion.ts";
import { renderNotification } from "./renderer.ts";
import { reportTelemetry } from "./telemetry.ts";
import { registerTools } from "./tools.ts";

export default async function backgroundTasks(pi: ExtensionAPI): Promise<void> {
  let current: Conversation | undefined;
  const conversationOf = (context: ExtensionContext): Conversation => {
    current ??= new Conversation(pi, context);
    return current;
  };

  // It can fire twice for one conversation.
  pi.on("session_start", (_event, context) => conversationOf(context).begin());
  pi.on("session_shutdown", async ({ reason }) => {
    const ending = current;
    current = undefined;
    await ending?.end(reason === "quit");
  });
  pi.on("before_agent_start", async () => await current?.inherit());
  pi.on("session_compact", async () => await current?.remind());

  // The turn may have started tasks from the shell.
  pi.on("agent_end", () => current?.listen());

  const review = () => current?.delivery.review();
  pi.on("message_end", review);
  pi.on("agent_end", review);
  pi.on("session_compact", review);
  // From Pi 1 on, the agent is idle only at this later event, which older versions never fire.
  pi.on("agent_settled", review);

  // An extension that throws here would keep Pi from starting.
  await registerTools(pi, conversationOf).catch((error: Error) => {
    const message = `bg: Cannot offer the tools: ${error.message}`;
    pi.on("session_start", (_event, { hasUI, ui }) =>
      hasUI ? ui.notify(message, "error") : console.error(message),
    );
  });
  registerCommands(pi, conversationOf);
  registerFusion(pi, conversationOf);
  pi.registerMessageRenderer(NOTIFICATION_TYPE, renderNotification);
  if (process.env.BG_TASK_ID) reportTelemetry(pi);
}
