export type Status = "running" | "completed" | "failed" | "killed";

/** The keys of a snapshot that are read here. The others are passed on as they come. */
export interface Task {
  id: string;
  name: string;
  status: Status;
  reason: string | null;
  error: string | null;
  outputPath: string;
  persist: boolean;
  rerunAs: string | null;
}

export interface Alert {
  kind: string;
  text: string;
  count: number;
}

/** With control characters spelled as escapes, but for those in `kept`. */
export function visible(text: string, kept = ""): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) =>
    kept.includes(character)
      ? character
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function startedLine({ id, name, outputPath }: Task): string {
  return `Started task ${id} "${visible(name)}". Output: ${outputPath}`;
}
