import type { Call } from "./model.ts";
import type { Scene } from "./scene.ts";
import type { Terminal } from "./terminal.ts";

/** What differs between hosts. Each has one in ../drivers. */
export interface Driver {
  /** The host's command. */
  name: string;
  /** The file that the command runs, under node_modules. */
  executable: string;
  /** Points the host at `scene.model.url`, gets it past its first questions, and sets bg up. */
  setUp(scene: Scene): void | Promise<void>;

  /** Shell text. `resume` continues the last conversation, and the print modes are given a prompt. */
  commands: { start: string; resume: string; print: string; printResumed: string };
  /** On the screen once the host takes a prompt. */
  ready: RegExp;
  /** For a host that takes a prompt before it has bg's tools: how many of its runs have got them. */
  runsWithTools?(scene: Scene): number;
  /** On the screen during a turn, and only then. */
  busy: RegExp;
  /** The slash commands that begin a new conversation, and that leave. */
  clear: string;
  exit: string;
  /** Default: types the line, and Enter. */
  submit?(terminal: Terminal, line: string): Promise<void>;
  /** Default: Escape. */
  interrupt?(terminal: Terminal): Promise<void>;

  /** A call of the host's own shell tool. */
  shell(command: string): Call;
  /** A call that gives a subagent the prompt, if the host has subagents. */
  subagent?(prompt: string): Call;

  /** Whether a notification starts a turn. If not, the tests prompt for one. */
  wakes: boolean;
  /** Whether one that was pending starts a turn on resume. Default: no. */
  wakesOnResume?: boolean;
  /** What shows that a resumed conversation has loaded, where that comes after `ready`. */
  resumed?: RegExp;
  /** Whether `clear` stops the tasks of the conversation before it. Default: it hands them over. */
  stopsAtClear?: boolean;
  /** The slash command that compacts the conversation, and what shows that it has. */
  compact: { command: string; done: RegExp };
  /** Whether a text is the notification of that task. Default: it has the ID in <task-id>. */
  announces?(text: string, id: string): boolean;
}
