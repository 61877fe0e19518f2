export const PROBLEM_REASONS = [
  'empty',
  'truncated',
  'malformed',
  'invalid',
  'unsupported',
  'too_large',
  'io_error',
] as const;

/**
 * - `empty`, `truncated`: the file has no content, or ends early.
 * - `malformed`: it breaks the rules of JSON, XML, zip or its encoding.
 * - `invalid`: it parses, but all or part of it is not what its format prescribes.
 * - `unsupported`: a version or feature of the format that is not read.
 * - `too_large`: it passes one of the stated limits.
 * - `io_error`: the system refused to read it.
 */
export type ProblemReason = (typeof PROBLEM_REASONS)[number];

export interface Problem {
  path: string;
  reason: ProblemReason;
  /** Cause and position. Never quotes the file, which may hold secrets. */
  message: string;
  /** Only advice: all that the format prescribes was read. Given only where `withNotes` asks for it. */
  isNote?: boolean;
}

/** Thrown where a file cannot be read any further; the reader turns it into a problem. */
export class UnreadableError extends Error {
  constructor(
    readonly reason: ProblemReason,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
