import { setImmediate as nextTurn } from 'node:timers/promises';

const ROWS_PER_TURN = 5000;

/** Gives way to scrapes during a long computation. */
export class Pacer {
  private rows = 0;

  /** Notes work done. Await the result only if there is one: a promise for each row would cost more than the row. */
  after(rows: number): Promise<void> | undefined {
    this.rows += rows;
    if (this.rows < ROWS_PER_TURN) return undefined;
    this.rows = 0;
    return nextTurn();
  }
}
