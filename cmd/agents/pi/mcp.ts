// A client of bg-mcp. Pi's own would rename the tools, and is off under --no-extensions. Each request
// gets a server of its own, which starts in milliseconds, so there is no connection to keep alive.

import { spawn } from "node:child_process";
import { locate, readLines, succeeded } from "./executables.ts";
import type { Task } from "./task.ts";

const REQUEST_META = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};

export interface Tool {
  name: string;
  description: string;
  inputSchema: object;
}

export interface Reply {
  text: string;
  details: { task?: Task; tasks?: Task[] };
}

export interface CallOptions {
  signal?: AbortSignal | undefined;
  onProgress?: (message: string) => void;
}

/** Returns once the server is gone, so that a reply which delivers an outcome is recorded as such. */
async function request<Result>(
  method: string,
  params: object,
  { signal, onProgress }: CallOptions = {},
): Promise<Result> {
  signal?.throwIfAborted();
  const server = spawn(locate("bg-mcp"));
  const send = (message: object) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  // The server's exit says more than EPIPE.
  server.stdin.on("error", () => {});

  let response: { result: Result; error?: { message: string } } | undefined;
  readLines(server.stdout, (lines) => {
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.method === "notifications/progress") onProgress?.(message.params.message);
      else response = message;
    }
    if (response) server.stdin.end();
  });
  // A reply that crosses the cancellation is still returned, since it may count as a notification.
  const cancel = () => {
    send({ method: "notifications/cancelled", params: { requestId: 1 } });
    server.stdin.end();
  };
  signal?.addEventListener("abort", cancel);
  const _meta = { ...REQUEST_META, progressToken: onProgress && 1 };
  send({ id: 1, method, params: { ...params, _meta } });
  await succeeded("bg-mcp", server).finally(() => signal?.removeEventListener("abort", cancel));

  if (!response) throw new Error("The call was cancelled. A task that has started goes on");
  if (response.error) throw new Error(response.error.message);
  return response.result;
}

export async function listTools(): Promise<Tool[]> {
  return (await request<{ tools: Tool[] }>("tools/list", {})).tools;
}

/** Throws a tool's error. */
export async function callTool(name: string, input: object, options?: CallOptions): Promise<Reply> {
  const { content, structuredContent, isError } = await request<{
    content: [{ text: string }];
    structuredContent: Reply["details"];
    isError?: boolean;
  }>("tools/call", { name, arguments: input }, options);
  if (isError) throw new Error(content[0].text);
  return { text: content[0].text, details: structuredContent };
}
