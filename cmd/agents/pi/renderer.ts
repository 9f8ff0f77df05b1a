import type { MessageRenderer, ThemeColor } from "@earendil-works/pi-coding-agent";
// Pi's first name, which both it and its successor resolve.
import { Text } from "@mariozechner/pi-tui";
import type { NotificationDetails } from "./delivery.ts";
import { type Status, visible } from "./task.ts";

const COLOURS: Record<Status, ThemeColor> = {
  running: "accent",
  completed: "success",
  failed: "error",
  killed: "warning",
};

/** The outcome, name, ID, error and output path, in place of the XML that the model reads. */
export const renderNotification: MessageRenderer<NotificationDetails> = (message, _, theme) => {
  const task = message.details?.task;
  if (!task) return undefined;
  const alert = message.details?.alert;
  const outcome = alert
    ? theme.fg("warning", `Alert (${alert.kind}):`)
    : theme.fg(COLOURS[task.status], `Task ${task.status}:`);
  const lines = [`${outcome} ${theme.bold(visible(task.name))} ${theme.fg("dim", task.id)}`];
  const said = alert ? alert.text.split("\n") : task.error ? [task.error] : [];
  lines.push(...said.map((line) => `  ${visible(line)}`));
  lines.push(theme.fg("dim", `  ${visible(task.outputPath)}`));
  return new Text(lines.join("\n"), 1, 0);
};
