// The Pi extension. It keeps no record of its own: every operation is a call of a bg executable.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./commands.ts";
import { Conversation } from "./conversation.ts";
import { NOTIFICATION_TYPE } from "./delivery.ts";
import { registerFusion } from "./fusion.ts";
import { renderNotification } from "./renderer.ts";
import { reportTelemetry } from "./telemetry.ts";
import { registerTools } from "./tools.ts";

export default function backgroundTasks(pi: ExtensionAPI): void {
  let current: Conversation | undefined;
  const conversationOf = (context: ExtensionContext): Conversation => {
    current ??= new Conversation(pi, context);
    return current;
  };

  // It can fire twice for one conversation.
  pi.on("session_start", (_event, context) => conversationOf(context).begin());
  pi.on("session_shutdown", async () => {
    const ending = current;
    current = undefined;
    await ending?.end();
  });

  // The turn may have started tasks from the shell.
  pi.on("agent_end", () => current?.listen());

  const review = () => current?.delivery.review();
  pi.on("message_end", review);
  pi.on("agent_end", review);
  pi.on("session_compact", review);
  // From Pi 1 on, the agent is idle only at this later event, which older versions never fire.
  pi.on("agent_settled", review);

  registerTools(pi, conversationOf);
  registerCommands(pi, conversationOf);
  registerFusion(pi, conversationOf);
  pi.registerMessageRenderer(NOTIFICATION_TYPE, renderNotification);
  if (process.env.BG_TASK_ID) reportTelemetry(pi);
}
