import { matchesTest } from './test-pattern.js';
import type { Test } from './test.js';

/** Tests whose results are counted, but neither alert nor block, for a time. */
export interface Quarantine {
  /** Fits a test's whole name or id, where `*` is any text. */
  pattern: string;
  reason: string;
  /** The last day, or the time, as the config gives it. For display. */
  until: string;
  /** The first moment at which it no longer holds. */
  endsAt: number;
  /** Every suite, if absent. */
  suite?: string;
}

export function hasExpired({ endsAt }: Quarantine, now: number): boolean {
  return now >= endsAt;
}

/** The entries that hold in a suite now. */
export function quarantinesIn(entries: readonly Quarantine[], suite: string, now: number): Quarantine[] {
  return entries.filter((entry) => (entry.suite ?? suite) === suite && !hasExpired(entry, now));
}

/** The entry that holds a test now. Of several, the one that ends last. */
export function quarantineOf(
  entries: readonly Quarantine[],
  suite: string,
  test: Pick<Test, 'id' | 'name'>,
  now: number,
): Quarantine | undefined {
  return quarantinesIn(entries, suite, now)
    .filter(({ pattern }) => matchesTest(pattern, test))
    .sort((a, b) => b.endsAt - a.endsAt)[0];
}
