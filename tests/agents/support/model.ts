import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Sandbox } from "./sandbox.ts";

interface WireMessage {
  role: string;
  content: string | { text?: string }[] | null;
}

export interface ModelRequest {
  /** The text of each message, the system prompt first. */
  texts: string[];
  last: string;
  lastRole: string;
  tools: string[];
}

export type Answer = string | { tool: string; input: object } | { status: number };

/** A prompt that has the scripted model call a tool. */
export function calling(tool: string, input: object): string {
  return `call ${JSON.stringify({ tool, input })}`;
}

export function textOf(content: WireMessage["content"]): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text).join("");
}

function stream(response: ServerResponse, answer: Answer, callId: string): void {
  if (typeof answer !== "string" && "status" in answer) {
    response.writeHead(answer.status).end('{"error":{"message":"refused by the script"}}');
    return;
  }
  const isText = typeof answer === "string";
  const called = isText ? {} : { name: answer.tool, arguments: JSON.stringify(answer.input) };
  const delta = isText
    ? { content: answer }
    : { tool_calls: [{ index: 0, id: callId, type: "function", function: called }] };
  const chunk = {
    choices: [{ index: 0, delta, finish_reason: isText ? "stop" : "tool_calls" }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}

/** A model on loopback, which the sandbox's Pi knows as fake/m. It records every request. */
export class Model {
  readonly requests: ModelRequest[] = [];

  /** Comes before the default, which obeys `calling` and otherwise ends the turn. */
  script: (request: ModelRequest) => Answer | Promise<Answer> | undefined = () => undefined;

  static async start(sandbox: Sandbox): Promise<Model> {
    const model = new Model();
    const server = createServer(async (request, response) => {
      const answer = await model.answer((await json(request)) as Parameters<Model["answer"]>[0]);
      stream(response, answer, `call_${model.requests.length}`);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    sandbox.defer(() => server.close().closeAllConnections());

    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const fake = { baseUrl, api: "openai-completions", apiKey: "dummy", models: [{ id: "m" }] };
    mkdirSync(join(sandbox.root, "pi"));
    writeFileSync(join(sandbox.root, "pi/models.json"), JSON.stringify({ providers: { fake } }));
    return model;
  }

  /** Leaves the prompt "think" unanswered until the returned function is called. */
  stall(): () => void {
    let resume = () => {};
    const resumed = new Promise<Answer>((resolve) => {
      resume = () => resolve("done");
    });
    this.script = (request) => (request.last === "think" ? resumed : undefined);
    return resume;
  }

  private async answer(body: {
    messages: WireMessage[];
    tools?: { function: { name: string } }[];
  }): Promise<Answer> {
    const texts = body.messages.map((message) => textOf(message.content));
    const request = {
      texts,
      last: texts.at(-1) ?? "",
      lastRole: body.messages.at(-1)?.role ?? "",
      tools: (body.tools ?? []).map((tool) => tool.function.name),
    };
    this.requests.push(request);
    const obeys = request.lastRole === "user" && request.last.startsWith("call ");
    return this.script(request) ?? (obeys ? JSON.parse(request.last.slice(5)) : "done");
  }
}
