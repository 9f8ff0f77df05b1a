import type { AgentToolResult, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { ConversationOf } from "./conversation.ts";
import { listTools, type Reply } from "./mcp.ts";

export function toolResult({ text, details }: Reply): AgentToolResult<object> {
  return { content: [{ type: "text", text }], details };
}

/** Offers bg-mcp's tools under their own names. What they throw, Pi gives the model as an error. */
export async function registerTools(
  pi: ExtensionAPI,
  conversationOf: ConversationOf,
): Promise<void> {
  for (const { name, description, inputSchema } of await listTools()) {
    const launches = name === "bg_run";
    pi.registerTool({
      name,
      label: name,
      description,
      promptSnippet: launches ? "Start a slow shell command in the background" : undefined,
      parameters: Type.Unsafe<object>(inputSchema),
      async execute(_id, input, signal, update, context) {
        const conversation = conversationOf(context);
        let waiting = false;
        const onProgress = (text: string) => {
          // So that the footer counts a task while bg_run waits for it.
          if (!waiting) conversation.listen();
          waiting = true;
          update?.(toolResult({ text, details: {} }));
        };
        const reply = await conversation.call(name, input, { signal, onProgress });
        return toolResult(launches ? conversation.launched(reply) : reply);
      },
    });
  }
}
