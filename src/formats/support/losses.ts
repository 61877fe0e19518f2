import { type Problem, type ProblemReason, UnreadableError } from '../../model/index.js';

/** Past this, further problems in one file say nothing new. */
const MOST_PROBLEMS = 20;

/** Reads the parts of a file one by one, so that a bad part does not cost its neighbours. */
export class Losses {
  private readonly listed: Problem[] = [];
  count = 0;
  /** The first problem that cost a whole part, and not just a field of one. */
  firstLoss: UnreadableError | undefined;

  constructor(private readonly path: string) {}

  /** What `read` returns, or `undefined` and a problem that starts with `place`. */
  attempt<T>(place: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (thrown) {
      const error =
        thrown instanceof RangeError ? new UnreadableError('too_large', 'it nests too deep') : thrown;
      if (!(error instanceof UnreadableError)) throw error;
      this.add(error.reason, `${place}: ${error.message}`);
      this.firstLoss ??= new UnreadableError(error.reason, `${place}: ${error.message}`);
      return undefined;
    }
  }

  add(reason: ProblemReason, message: string): void {
    if (++this.count <= MOST_PROBLEMS) this.listed.push({ path: this.path, reason, message });
  }

  problems(): Problem[] {
    const more = this.count - this.listed.length;
    const last = this.listed.at(-1);
    return last && more > 0
      ? [...this.listed, { ...last, message: `and ${more} more problems` }]
      : this.listed;
  }
}
