import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ConversationOf } from "./conversation.ts";
import { call } from "./executables.ts";
import { type Task, visible } from "./task.ts";

const SHOWN_LOG_BYTES = 4096;

export const QUIET_END =
  "A notification will be added to the conversation when it ends. It starts no turn.";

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
  const registerCall = (name: string, about: string, tool: string, input: (id: string) => object) =>
    registerCommand(pi, name, about, async (text, context) => {
      return (await conversationOf(context).call(tool, input(text))).text;
    });

  registerCommand(pi, "bg", "Run COMMAND in the background", async (command, context) => {
    const conversation = conversationOf(context);
    const { text } = await conversation.call("bg_run", { command, triggerOnCompletion: false });
    conversation.listen();
    // The receipt's second line tells a model how to wait.
    return text.replace(/\n.*/, `\n${QUIET_END}`);
  });
  registerCall("jobs", "List running and recent background tasks", "bg_status", () => ({}));
  registerCall("logs", "Show the end of task ID's output", "bg_logs", (taskId) => ({
    taskId,
    maxBytes: SHOWN_LOG_BYTES,
  }));
  // Not bg_kill, whose reply counts as the notification. The model does not see this one.
  registerCommand(pi, "kill", "Stop background task ID", async (text, context) => {
    const named = text.trim() ? ["--", text.trim()] : [];
    const args = ["--json", "--owner", conversationOf(context).owner, ...named];
    const tasks: Task[] = JSON.parse(await call("bg-kill", args, { cwd: context.cwd })).tasks;
    return tasks.map(({ id, name, status }) => `${id} "${visible(name)}" ${status}`).join("\n");
  });
}
