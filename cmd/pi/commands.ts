import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ConversationOf } from "./conversation.ts";
import { statusLine, statusList, visible } from "./task.ts";
import { logsText } from "./tasks.ts";

const SHOWN_LOG_BYTES = 4096;

/** Registers a command whose answer, or failure, is shown to the user and not to the model. */
export function registerCommand(
  pi: ExtensionAPI,
  name: string,
  description: string,
  answer: (text: string, context: ExtensionContext) => Promise<string>,
): void {
  pi.registerCommand(name, {
    description,
    handler: (text, context) =>
      answer(text, context).then(
        (message) => context.ui.notify(visible(message, "\n\t"), "info"),
        (error: Error) => context.ui.notify(visible(error.message, "\n"), "error"),
      ),
  });
}

export function registerCommands(pi: ExtensionAPI, conversationOf: ConversationOf): void {
  registerCommand(pi, "bg", "Run COMMAND in the background", async (command, context) => {
    const options = { triggerOnCompletion: false };
    return (await conversationOf(context).launch({ command }, options)).receipt;
  });
  registerCommand(pi, "jobs", "List running and recent background tasks", async (_, context) =>
    statusList(await conversationOf(context).tasks.current()),
  );
  registerCommand(pi, "logs", "Show the end of task ID's output", async (taskId, context) =>
    logsText(await conversationOf(context).tasks.logs({ taskId, maxBytes: SHOWN_LOG_BYTES })),
  );
  registerCommand(pi, "kill", "Stop background task ID", async (taskId, context) =>
    statusLine(await conversationOf(context).tasks.kill(taskId)),
  );
}
