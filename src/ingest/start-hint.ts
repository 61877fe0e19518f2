import type { SourceFile } from '../formats/support/source-file.js';
import { isPlausibleTime } from '../model/index.js';

/** A field such as `startTime`, `started_at`, `timestamp` or `created`, with a date or epoch milliseconds. */
const START =
  /\b(?:start\w{0,8}|timestamp|created\w{0,3})"?\s?[:=]\s?"?(\d{4}-\d\d-\d\d[T ][\d:.]{8,18}(?:Z|[+-]\d\d:?\d\d)?|\d{13}\b)/gi;
/** Playwright gives the time of the commit before any of the run. */
const OF_COMMIT = /"(?:author|committer|gitCommit|revision\.\w+)"[^}]{0,400}$/;

/**
 * About when a file's run began, from its head alone. A failure's span says what was known when it was recorded,
 * so a backlog is recorded in this order, and reading every file twice to sort it would double the work.
 */
export function startHintOf(file: SourceFile): number {
  try {
    const head = file.head();
    for (const { 1: text = '', index } of head.matchAll(START)) {
      const time = /^\d+$/.test(text) ? Number(text) : Date.parse(text);
      if (isPlausibleTime(time) && !OF_COMMIT.test(head.slice(Math.max(0, index - 400), index))) return time;
    }
  } catch {
    // Reading it will say what is wrong.
  }
  return file.mtimeMs;
}
