// The wire formats of the scripted model: each reads a request, and writes an answer as events.

/** One text that the model was shown. What it wrote in a tool call is not among them. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
}

export interface Tool {
  name: string;
  namespace?: string;
}

export type Reply = string | (Tool & { input: object });

// biome-ignore lint/suspicious/noExplicitAny: the hosts' JSON, of which little is read
type Wire = any;

export interface Protocol {
  path: RegExp;
  read(body: Wire): { messages: Message[]; tools: Tool[] };
  write(reply: Reply, id: string): object[];
}

/** The texts in a string, or in a list of parts. */
function said(role: Message["role"], content: Wire): Message[] {
  if (typeof content === "string") return [{ role, text: content }];
  return (content ?? []).flatMap((part: Wire) => said(role, part.text));
}

const anthropic: Protocol = {
  path: /\/messages(\?|$)/,
  read: (body) => ({
    messages: said("system", body.system).concat(
      body.messages.flatMap(({ role, content }: Wire) =>
        typeof content === "string"
          ? said(role, content)
          : content.flatMap((part: Wire) =>
              part.type === "tool_result" ? said("tool", part.content) : said(role, part.text),
            ),
      ),
    ),
    tools: (body.tools ?? []).map(({ name }: Wire) => ({ name })),
  }),
  write(reply, id) {
    const [content_block, delta, stop_reason] =
      typeof reply === "string"
        ? [{ type: "text", text: "" }, { type: "text_delta", text: reply }, "end_turn"]
        : [
            { type: "tool_use", id: `toolu_${id}`, name: reply.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(reply.input) },
            "tool_use",
          ];
    const usage = { input_tokens: 100, output_tokens: 10 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "m", usage };
    return [
      { type: "message_start", message: { ...message, content: [] } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
};

const responses: Protocol = {
  path: /\/responses(\?|$)/,
  read: (body) => ({
    messages: said("system", body.instructions).concat(
      body.input.flatMap(({ role, content, output }: Wire) =>
        role ? said(role === "developer" ? "system" : role, content) : said("tool", output),
      ),
    ),
    tools: (body.tools ?? []).flatMap(({ name, type, tools }: Wire) =>
      tools
        ? tools.map((tool: Wire) => ({ name: tool.name, namespace: name }))
        : { name: name ?? type },
    ),
  }),
  write(reply, id) {
    const item =
      typeof reply === "string"
        ? { type: "message", role: "assistant", content: [{ type: "output_text", text: reply }] }
        : {
            type: "function_call",
            call_id: `call_${id}`,
            name: reply.name,
            namespace: reply.namespace,
            arguments: JSON.stringify(reply.input),
          };
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item: { id: `item_${id}`, ...item } },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ];
  },
};

const gemini: Protocol = {
  path: /:streamGenerateContent/,
  read: (body) => ({
    messages: said("system", body.systemInstruction?.parts).concat(
      body.contents.flatMap(({ role, parts }: Wire) =>
        parts.flatMap(({ text, functionResponse }: Wire) => {
          if (!functionResponse) return said(role === "model" ? "assistant" : "user", text);
          const { response } = functionResponse;
          return said("tool", response.output ?? JSON.stringify(response));
        }),
      ),
    ),
    tools: (body.tools ?? [])
      .flatMap((group: Wire) => group.functionDeclarations ?? [])
      .map(({ name }: Wire) => ({ name })),
  }),
  write(reply) {
    const part =
      typeof reply === "string"
        ? { text: reply }
        : { functionCall: { name: reply.name, args: reply.input } };
    const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 };
    return [{ candidates, usageMetadata }];
  },
};

export const PROTOCOLS = [anthropic, responses, gemini];
