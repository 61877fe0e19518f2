import { printable } from '../output.js';

const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\u001b[K';

/** One line on stderr that is redrawn in place. Off a terminal it shows nothing, so CI logs stay clean. */
export class Progress {
  private readonly stream = process.stderr;
  private drawnAt: number | undefined;

  show(activity: string, done: number, total: number): void {
    const { stream } = this;
    const now = performance.now();
    if (!stream.isTTY || total === 0 || now - (this.drawnAt ?? -Infinity) < REDRAW_MS) return;
    this.drawnAt = now;
    const bar = '='.repeat(Math.floor(BAR_WIDTH * Math.min(1, done / total))).padEnd(BAR_WIDTH);
    // A line that wraps cannot be redrawn.
    stream.write(CLEAR_LINE + `${activity} [${bar}] ${done}/${total}`.slice(0, (stream.columns || 80) - 1));
  }

  /** A line that stays. */
  note(message: string): void {
    this.clear();
    this.stream.write(`${printable(message)}\n`);
  }

  clear(): void {
    if (this.drawnAt !== undefined) this.stream.write(CLEAR_LINE);
    this.drawnAt = undefined;
  }
}
