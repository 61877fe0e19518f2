import { codeOf, type Problem } from '../model/index.js';

/** What a terminal acts on rather than shows: control characters, line separators and changes of direction. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells such characters as JSON does, so a line of JSON keeps its meaning. */
export function printable(line: string): string {
  return line.replace(UNPRINTABLE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function textOf(lines: string | readonly string[]): string {
  return `${[lines].flat().map(printable).join('\n')}\n`;
}

/** Prints a line, or several. Names come from files, so even a line break within a line is spelled out. */
export function print(lines: string | readonly string[]): void {
  process.stdout.write(textOf(lines));
}

export function printError(lines: string | readonly string[]): void {
  process.stderr.write(textOf(lines));
}

/** A reader such as `head` may close its pipe early. The command still finishes, and gives its own exit code. */
export function outliveClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (codeOf(error) !== 'EPIPE') throw error;
    });
  }
}

export function problemText({ path, reason, message }: Problem): string {
  return `Cannot read ${path} (${reason}): ${message}`;
}
