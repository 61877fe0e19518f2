/** Notices that known results have turned up elsewhere in their watched folder, so that links can follow them. */
import type { Ledger, Move } from '../ledger/index.js';
import { flattenTest, type Group, type Test, type Work } from '../model/index.js';
import { firstFileAmong } from './first-file.js';
import type { KnownMatch } from './matching.js';
import type { PackedTest } from './packed-submission.js';
import type { Submission } from './submission.js';

function firstFileOf(result: PackedTest | Test | Group): string | undefined {
  if ('firstFile' in result) return result.firstFile;
  return firstFileAmong('id' in result ? flattenTest(result) : [{ value: result }]);
}

/** What is left of two paths of one file, once their common end is taken off. */
function moveBetween(before: string, after: string): Move | undefined {
  const [from, to] = [before.split('/'), after.split('/')];
  if (before === after || from.at(-1) !== to.at(-1)) return undefined;
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return { from: [...from, ''].join('/'), to: [...to, ''].join('/') };
}

export function* noteMoves(
  ledger: Ledger,
  known: readonly KnownMatch<PackedTest | Group>[],
  { origin }: Submission,
): Work {
  for (const { result, stored } of known) {
    yield;
    const after = origin && origin.path !== stored.path ? firstFileOf(result) : undefined;
    if (after === undefined || ledger.results.arrivalOf(stored.id).root !== origin?.root) continue;
    const recorded = 'id' in result ? ledger.tests.read(stored.id) : ledger.groups.byKey(stored.key)?.group;
    const before = recorded && firstFileOf(recorded);
    const move = before === undefined ? undefined : moveBetween(before, after);
    if (move) ledger.moves.add(stored.runId, move);
  }
}
