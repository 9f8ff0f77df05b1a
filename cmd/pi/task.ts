export type Status = "running" | "completed" | "failed" | "killed";

/** The keys of a snapshot that are read here. The others are passed on as they come. */
export interface Task {
  id: string;
  name: string;
  status: Status;
  phase: string | null;
  reason: string | null;
  error: string | null;
  outputPath: string;
  readyTime: number | null;
  notifyOnCompletion: boolean;
  triggerOnCompletion: boolean;
  persist: boolean;
  items: { total: number; completed: number; failed: number } | null;
  telemetry: { progress?: number; message?: string } | null;
}

/** With control characters spelled as escapes, but for those in `kept`. */
export function visible(text: string, kept = ""): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) =>
    kept.includes(character)
      ? character
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function stateOf(task: Task): string {
  return task.phase && task.phase !== "active" ? `${task.status} (${task.phase})` : task.status;
}

function itemCounts({ items, error }: Task): string {
  if (!items || error) return "";
  const done = `${items.completed + items.failed}/${items.total}`;
  return items.failed > 0 ? `${done}, ${items.failed} failed` : done;
}

/** The ID, the state, the name, and then the error, a batch's counts and the last report. */
export function statusLine(task: Task): string {
  const { progress, message } = task.telemetry ?? {};
  const percent = task.status === "running" && progress ? `${Math.round(progress * 100)}%` : "";
  const details = [task.error, itemCounts(task), percent, message].filter(Boolean).join(", ");
  return visible(`${task.id} ${stateOf(task)} "${task.name}"${details && `: ${details}`}`);
}

export function stoppedLine(tasks: Task[]): string {
  const MOST_NAMED = 8;
  const names = tasks.slice(0, MOST_NAMED).map(({ id, name }) => `${id} "${visible(name)}"`);
  if (tasks.length > MOST_NAMED) names.push(`and ${tasks.length - MOST_NAMED} more`);
  return `These background tasks were stopped when this conversation was left: ${names.join(", ")}.`;
}

export function statusList(tasks: Task[]): string {
  return tasks.map(statusLine).join("\n") || "No background tasks.";
}
