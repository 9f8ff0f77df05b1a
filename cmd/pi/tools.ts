import type { AgentToolResult, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { ConversationOf } from "./conversation.ts";
import { stateOf, statusLine, statusList } from "./task.ts";
import { logsText, MAX_LOG_BYTES, SHELL, type Tasks } from "./tasks.ts";

const taskId = Type.String({ description: "A task's ID, name, or 'last'." });
const optionalText = (description: string) => Type.Optional(Type.String({ description }));
const optionalFlag = (description: string) => Type.Optional(Type.Boolean({ description }));
const optionalNumber = (description: string) => Type.Optional(Type.Number({ description }));

export function toolResult(text: string, details: object): AgentToolResult<object> {
  return { content: [{ type: "text", text }], details };
}

async function fetchResult(tasks: Tasks, id: string): Promise<AgentToolResult<object>> {
  const task = await tasks.find(id);
  if (task.status === "running") {
    return toolResult(`Not ready: ${statusLine(task)}. Do not poll.`, { task, ready: false });
  }
  const fetched = await tasks.result(task.id);
  const text = fetched.result ?? `The result is above 48 KiB. Read it from ${fetched.path}`;
  return toolResult(text, { ...fetched, ready: true });
}

/** What these throw, Pi gives the model as a tool error. */
export function registerTools(pi: ExtensionAPI, conversationOf: ConversationOf): void {
  pi.registerTool({
    name: "bg_run",
    label: "Run in background",
    description:
      "Start a shell command in the background, and return at once. Use it for anything slow. The " +
      "receipt says how you will hear of the end. A notification needs no confirming.",
    promptSnippet: "Start a slow shell command in the background, and be notified of its end",
    parameters: Type.Object({
      command: Type.String({ description: `Shell text, run by ${SHELL} -c.` }),
      cwd: optionalText("Where to run it. Default: your working directory."),
      waitSeconds: optionalNumber(
        "If it ends within this long, reply with its outcome and the end of its output.",
      ),
      each: Type.Optional(
        Type.Array(Type.String(), {
          description: 'Run the command for each of these, given as "$1", as one batch task.',
        }),
      ),
      jobs: optionalNumber("With each, how many at a time. Default: the CPUs."),
      ready: optionalText("A regex. A matching line means it is ready, and ends waitSeconds."),
      restart: optionalText("on-failure or always: start it again when it ends."),
      interactive: optionalFlag("Give it a terminal, for bg_send."),
      name: optionalText("A short name for lists. Default: the start of the command."),
      description: optionalText("What the task is for."),
      isAgent: optionalFlag("Whether the command is itself an AI agent. Default: false."),
      timeoutSeconds: optionalNumber("Fail the task after this long. Default: never."),
      notifyOnCompletion: optionalFlag("Send a notification at the end. Default: true."),
      triggerOnCompletion: optionalFlag("Let the notification start a turn. Default: true."),
      persist: optionalFlag("Keep running when the conversation ends. Default: false."),
    }),
    async execute(_id, { command, ...options }, signal, _update, context) {
      const { task, receipt } = await conversationOf(context).launch({ command }, options, signal);
      return toolResult(receipt, { task });
    },
  });

  pi.registerTool({
    name: "bg_status",
    label: "Background status",
    description:
      "Look once at a task, or at your running and recent tasks. Never a way to wait. A " +
      "notification needs no confirming.",
    parameters: Type.Object({ taskId: Type.Optional(taskId) }),
    async execute(_id, params, _signal, _update, context) {
      const { tasks } = conversationOf(context);
      const found =
        params.taskId === undefined ? await tasks.current() : [await tasks.find(params.taskId)];
      return toolResult(statusList(found), { tasks: found });
    },
  });

  pi.registerTool({
    name: "bg_logs",
    label: "Background output",
    description: "Read part of a task's output, once. Never a way to wait.",
    parameters: Type.Object({
      taskId,
      maxBytes: optionalNumber(`At most this many bytes, from 1 to ${MAX_LOG_BYTES}, the default.`),
      tail: optionalFlag("Read the end rather than the start. Default: true."),
      offset: optionalNumber("Read from this byte on, such as an earlier read's nextOffset."),
      item: optionalNumber("Only this item of a batch, from 1."),
      screen: optionalFlag("What an interactive task's terminal shows."),
    }),
    async execute(_id, params, _signal, _update, context) {
      if (params.screen) {
        const screen = await conversationOf(context).tasks.screen(params.taskId);
        return toolResult(`${screen.text}[${stateOf(screen.task)}; the screen]`, screen);
      }
      const logs = await conversationOf(context).tasks.logs(params);
      return toolResult(logsText(logs), logs);
    },
  });

  pi.registerTool({
    name: "bg_send",
    label: "Type into background task",
    description: "Type into an interactive task.",
    parameters: Type.Object({
      taskId,
      text: optionalText("Enter follows, unless keys do."),
      keys: Type.Optional(
        Type.Array(Type.String(), { description: "Such as C-c, Up, Escape, q." }),
      ),
      eof: optionalFlag("Then end its input."),
    }),
    async execute(_id, params, signal, _update, context) {
      const task = await conversationOf(context).tasks.send(params, signal);
      const message = `Sent to ${task.id}.`;
      return toolResult(message, { task, message });
    },
  });

  pi.registerTool({
    name: "bg_kill",
    label: "Stop background task",
    description: "Stop a running task and all of its processes.",
    parameters: Type.Object({ taskId }),
    async execute(_id, params, _signal, _update, context) {
      const task = await conversationOf(context).tasks.kill(params.taskId);
      const message = statusLine(task);
      return toolResult(message, { task, message });
    },
  });

  pi.registerTool({
    name: "bg_result",
    label: "Background result",
    description:
      "Fetch the answer of fusion_reason, or what a completed task wrote to the file " +
      "$BG_RESULT_FILE. Never waits. A result above 48 KiB comes as a file's path.",
    parameters: Type.Object({ taskId }),
    execute: (_id, params, _signal, _update, context) =>
      fetchResult(conversationOf(context).tasks, params.taskId),
  });
}
