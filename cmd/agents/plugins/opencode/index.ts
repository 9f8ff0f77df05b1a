// The opencode plugin. The tools are bg-mcp's; this tells the server whose call each is, and
// delivers the notifications. opencode takes every export of this file for a plugin.

import type { Plugin } from "@opencode-ai/plugin";
import { locate } from "../../pi/executables.ts";
import { Conversation } from "./conversation.ts";

/** opencode puts the server's name before each tool's. */
const TOOL_PREFIX = "bg_bg_";

export const backgroundTasks: Plugin = async ({ client, directory }) => {
  // `opencode run` exits when its turn ends. The terminal's server is a worker with no arguments.
  const staysOpen = !process.argv.slice(2).includes("run");
  // `opencode serve` and its like have any number of clients.
  const hasOneUser = process.argv.slice(2).length === 0;
  let shown: Conversation | undefined;
  const conversations = new Map<string, Conversation>();
  const parents = new Map<string, string | undefined>();

  /** A subagent is gone before its tasks are, so they belong to the session at the top. */
  async function conversationOf(id: string): Promise<Conversation> {
    if (!parents.has(id)) {
      const { data } = await client.session.get({ path: { id }, throwOnError: true });
      parents.set(id, data.parentID);
    }
    const parent = parents.get(id);
    if (parent) return conversationOf(parent);
    const conversation =
      conversations.get(id) ?? new Conversation(client, id, directory, staysOpen);
    conversations.set(id, conversation);
    return conversation;
  }

  /** No event tells of /new. It shows in a first prompt, while the session before it is idle. */
  async function follow(conversation: Conversation): Promise<void> {
    const before = shown;
    shown = conversation;
    if (!hasOneUser || !before || before === conversation || !before.isIdle()) return;
    if (!conversations.has(before.id) || !(await conversation.isNew())) return;
    conversations.delete(before.id);
    await before.end("clear");
  }

  return {
    async config(config) {
      config.mcp ??= {};
      config.mcp.bg ??= { type: "local", command: [locate("bg-mcp"), "--brief"] };
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (!tool.startsWith(TOOL_PREFIX)) return;
      const { id, owner } = await conversationOf(sessionID);
      const _bg = { owner, cwd: directory, wakes: staysOpen && id === sessionID };
      Object.assign(args, { _bg });
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.BG_OWNER = (await conversationOf(sessionID)).owner;
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const conversation = await conversationOf(sessionID);
      if (conversation.id !== sessionID) return;
      if (!conversation.takesOwnPrompt()) await follow(conversation);
      parts.push(...(await conversation.newsFor(message)));
    },

    async event({ event }) {
      if (event.type === "session.status") {
        const { sessionID, status } = event.properties;
        conversations.get(sessionID)?.setBusy(status.type !== "idle");
      } else if (event.type === "message.part.updated") {
        const { type, sessionID } = event.properties.part;
        if (type === "step-start") conversations.get(sessionID)?.review();
      } else if (event.type === "session.compacted") {
        conversations.get(event.properties.sessionID)?.noteCompaction();
      } else if (event.type === "session.deleted") {
        const { id } = event.properties.info;
        await conversations.get(id)?.end("other");
        conversations.delete(id);
      }
    },

    async dispose() {
      await Promise.all([...conversations.values()].map((each) => each.end("quit")));
    },
  };
};
