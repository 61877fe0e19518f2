import * as z from 'zod';
import { type PushReceipt, type Run, runSchema, worstOutcome } from '../model/index.js';
import { postDocument, PushError, type PushTarget } from './push-client.js';

/** Small enough that the exporter answers scrapes between pieces. It shrinks to suit a lower limit. */
const PIECE_CHARACTERS = 2_000_000;

/** How many of the items from `start` on fit, and at least one. */
function countFitting(sizes: readonly number[], start: number, limit: number): number {
  let count = 0;
  for (let size = 0; start + count < sizes.length; count++) {
    size += sizes[start + count] ?? 0;
    if (size > limit && count > 0) break;
  }
  return count;
}

export interface PushedRun extends PushReceipt {
  /** Tests that are each too large for the exporter. */
  leftOut: number;
}

/** Sends a run in pieces that fit. All but the last say that they are partial, which keeps the run open. */
export async function pushRun(
  run: Run,
  place: { suite: string; labels: Record<string, string> },
  target: PushTarget,
  onSent: (tests: number) => void,
): Promise<PushedRun> {
  const { tests, groups = [], ...header } = z.encode(runSchema, run);
  const sizes = tests.map((test) => JSON.stringify(test).length);
  const namedGroups = new Set(tests.map((test) => test.group));
  const folded = new Set<string>();
  const counts = { added: 0, known: 0, revised: 0 };
  let [start, limit, leftOut, late] = [0, PIECE_CHARACTERS, 0, false];
  for (;;) {
    const piece = tests.slice(start, start + countFitting(sizes, start, limit));
    const isLast = start + piece.length === tests.length;
    const ownGroups = new Set(piece.map((test) => test.group));
    const document = JSON.stringify({
      testrun: 1,
      ...place,
      ...header,
      completion: isLast ? 'complete' : 'partial',
      outcome: leftOut > 0 ? worstOutcome([header.outcome, 'incomplete']) : header.outcome,
      groups: groups.filter(({ name }) => ownGroups.has(name) || (isLast && !namedGroups.has(name))),
      tests: piece,
    });
    const stored = await postDocument(document, target);
    if (!stored && piece.length > 1) {
      limit = Math.min(limit, document.length) / 2;
      continue;
    }
    if (!stored && piece.length === 0)
      throw new PushError(`${target.url} refuses even a run with no tests as too large.`);
    start += piece.length;
    onSent(piece.length);
    if (!stored) {
      leftOut++;
      continue;
    }
    for (const kind of ['added', 'known', 'revised'] as const) counts[kind] += stored.tests[kind];
    late ||= stored.late;
    for (const label of stored.folded ?? []) folded.add(label);
    if (isLast) return { ...stored, tests: counts, late, leftOut, folded: [...folded] };
  }
}
