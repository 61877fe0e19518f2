import { createHash } from 'node:crypto';

export const DAY_MS = 86_400_000;

export interface DemoFile {
  /** Relative, and under the name of its suite. */
  path: string;
  content: string;
  mtimeMs: number;
}

/** One turn of all the suites. */
export interface Round {
  /** When its runs end. */
  time: number;
  /** Its place in the story: 0 is where a new demo starts, and -30 a month before. */
  act: number;
  commit: string;
  random: Random;
}

const FIRST_ACT = -30;
/** The story then begins again, so that a demo left running never settles into flat lines. */
export const STORY_LENGTH = 42;

/** Gives the same numbers for the same seed, on any machine. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: string) {}

  hex(length: number): string {
    return createHash('sha256').update(`${this.seed}/${this.draws++}`).digest('hex').slice(0, length);
  }

  /** A whole number, either end included. */
  between(low: number, high: number): number {
    return low + (parseInt(this.hex(10), 16) % (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.between(0, 9999) < probability * 10_000;
  }

  pick<T>(values: readonly [T, ...T[]]): T {
    return values[this.between(0, values.length - 1)] ?? values[0];
  }
}

export function roundOf(seed: number, index: number, time: number): Round {
  const random = new Random(`${seed}/${index}`);
  const act = FIRST_ACT + ((((index - FIRST_ACT) % STORY_LENGTH) + STORY_LENGTH) % STORY_LENGTH);
  return { time, act, commit: random.hex(40), random };
}

export function during({ act }: Round, first: number, last: number): boolean {
  return act >= first && act <= last;
}

export const iso = (time: number): string => new Date(time).toISOString();

/** Such as 20261102-020000, so that names sort by time. */
export const stamp = (time: number): string => iso(time).slice(0, 19).replace(/[-:]/g, '').replace('T', '-');

/** For formats that name no commit. The watch entry reads it back with `COMMIT_IN_PATH`. */
export const reportFolderOf = (suite: string, { time, commit }: Round): string =>
  `${suite}/${stamp(time)}/${commit}`;
export const COMMIT_IN_PATH = { path_pattern: '*/{commit}/*' };

export const slug = (name: string): string => name.toLowerCase().replace(/\W+/g, '-');

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export function jsonFile(path: string, value: unknown, mtimeMs: number): DemoFile {
  return { path, content: `${JSON.stringify(value)}\n`, mtimeMs };
}

/** Pairs each item with its start, where they follow one another from `start`. */
export function inTurn<T extends { ms: number }>(items: readonly T[], start: number): [T, number][] {
  let end = start;
  return items.map((item) => [item, (end += item.ms) - item.ms]);
}

export const totalMs = (items: readonly { ms: number }[]): number => sum(items.map(({ ms }) => ms));
