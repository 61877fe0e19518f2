import type { Ledger } from './ledger.js';
import type { Scope, ScopeLabels } from './records.js';
import { canonical } from './totals.js';

/** Labels are not identity: these runs go on as the history of another set. Their counts stay where they are. */
export function moveHistory(
  ledger: Ledger,
  runIds: readonly number[],
  from: Scope,
  labels: ScopeLabels,
): Scope {
  const { totals } = ledger;
  const to = totals.findScope(labels) ?? totals.addScope(labels, from.recordedAt);
  const former = new Map(
    [...to.formerLabels, from.labels, ...from.formerLabels].map((each) => [canonical(each), each]),
  );
  former.delete(canonical(labels));
  totals.changeScope(to, {
    recordedAt: Math.max(to.recordedAt, from.recordedAt),
    formerLabels: [...former.values()],
  });
  ledger.runs.move(runIds, to.id);
  ledger.invalidate();
  return to;
}
