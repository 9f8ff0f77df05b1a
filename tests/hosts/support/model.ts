// The scripted model. `model.plan(step, ...)` gives a one-word prompt; the requests that contain it
// are answered with those steps in turn, and then with the plan's `ending`. Anything else, such as
// a wake, is answered "noted". Assert on `model.requests`.

import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import type { Sandbox } from "../../agents/support/sandbox.ts";
import { type Message, PROTOCOLS, type Reply, type Tool } from "./protocols.ts";

export interface ModelRequest {
  /** The system prompt first. */
  messages: Message[];
  texts: string[];
  last: string;
  tools: Tool[];
}

/** `tool` is the end of the name that the host offers, so "bg_run" finds "mcp__bg__bg_run". */
export interface Call {
  tool: string;
  input: object;
}

export type Answer = string | Call | { status: number };
export type Step = Answer | Hold | ((request: ModelRequest) => Answer | Promise<Answer>);

/** A step that keeps the model thinking until `release`. The plan's next step is then the answer. */
export class Hold {
  reached = false;
  release = () => {};
  readonly released = new Promise<void>((resolve) => {
    this.release = resolve;
  });
}

export interface Plan {
  prompt: string;
  ending: string;
  steps: Step[];
  /** Those that the plan answered. */
  requests: ModelRequest[];
}

function addressed(answer: string | Call, tools: Tool[]): Reply {
  if (typeof answer === "string") return answer;
  const offered =
    tools.find(({ name }) => name === answer.tool) ??
    tools.find(({ name }) => name.endsWith(answer.tool));
  return { name: answer.tool, ...offered, input: answer.input };
}

export class Model {
  /** Those of conversations. One without tools is for a title or the like, and is left out. */
  readonly requests: ModelRequest[] = [];
  /** With no path, as in http://127.0.0.1:1234 */
  url = "";
  /** Comes before the plans, and also sees the requests without tools. */
  script: (request: ModelRequest) => Answer | Promise<Answer> | undefined = () => undefined;
  private readonly plans: Plan[] = [];
  private answers = 0;

  private constructor(private readonly log: string) {}

  static async start(sandbox: Sandbox): Promise<Model> {
    const model = new Model(join(sandbox.root, "requests.jsonl"));
    const server = createServer((request, response) => model.serve(request, response));
    await once(server.listen(0, "127.0.0.1"), "listening");
    sandbox.defer(() => server.close().closeAllConnections());
    model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return model;
  }

  plan(...steps: Step[]): Plan {
    const number = this.plans.length + 1;
    const ending = `ended${number}x`;
    const plan = { prompt: `plan${number}x`, ending, steps: [...steps, ending], requests: [] };
    this.plans.push(plan);
    return plan;
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    // A host that is interrupted hangs up.
    const body = await textOf(incoming).catch(() => "");
    const protocol = PROTOCOLS.find(({ path }) => path.test(incoming.url ?? ""));
    appendFileSync(this.log, `{"url":${JSON.stringify(incoming.url)},"body":${body || null}}\n`);
    // Gemini CLI asks for its summaries without a stream.
    if (incoming.url?.endsWith(":generateContent")) {
      const content = { role: "model", parts: [{ text: "ok" }] };
      const reply = { candidates: [{ content, finishReason: "STOP" }] };
      return void response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
    }
    if (!protocol || !body) return void response.writeHead(404).end("{}");

    const { messages, tools } = protocol.read(JSON.parse(body));
    const texts = messages.map(({ text }) => text);
    const request = { messages, texts, last: texts.at(-1) ?? "", tools };
    if (tools.length > 0) this.requests.push(request);
    const answer = await (this.script(request) ?? this.follow(request));
    if (typeof answer !== "string" && "status" in answer) {
      return void response.writeHead(answer.status).end('{"error":{"message":"refused"}}');
    }
    const events = protocol.write(addressed(answer, tools), String(++this.answers)).map((event) => {
      const name = "type" in event ? `event: ${event.type}\n` : "";
      return `${name}data: ${JSON.stringify(event)}\n\n`;
    });
    response.setHeader("content-type", "text/event-stream").end(events.join(""));
  }

  private async follow(request: ModelRequest): Promise<Answer> {
    if (request.tools.length === 0) return "ok";
    const prompts = request.messages.filter(({ role }) => role === "user");
    const plan = this.plans.findLast(
      ({ prompt, steps }) => steps.length > 0 && prompts.some(({ text }) => text.includes(prompt)),
    );
    plan?.requests.push(request);
    let step = plan?.steps.shift();
    if (step instanceof Hold) {
      // The rest is set aside, so that a turn that is interrupted here is not taken up again.
      const rest = plan?.steps.splice(0) ?? [];
      step.reached = true;
      await step.released;
      step = rest.shift();
      plan?.steps.push(...rest);
    }
    if (step instanceof Hold) throw new Error("A plan has two holds in a row");
    return typeof step === "function" ? step(request) : (step ?? "noted");
  }
}
