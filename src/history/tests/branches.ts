import type { CaseLine, Ledger, RunRecord, Scope } from '../../ledger/index.js';

/** What another branch is judged against: the same labels on the default branch, or else the suite's only set there. */
export function defaultScopeOf(
  { totals }: Ledger,
  scope: Scope,
  counts: (scope: Scope) => boolean = () => true,
): Scope | undefined {
  const { suite, format, ref_kind: refKind } = scope.labels;
  if (refKind === 'default') return scope;
  const [only, second] = totals
    .scopes()
    .filter(
      ({ labels }) => labels.suite === suite && labels.format === format && labels.ref_kind === 'default',
    )
    .filter(counts);
  const same = totals.findScope({ ...scope.labels, ref_kind: 'default' });
  return same && counts(same) ? same : second ? undefined : only;
}

/**
 * Where a case's history lies, as one of its runs sees it, newest part first. Another branch has its own runs and
 * then the default branch's, and never those of a third.
 */
export function linesOf(ledger: Ledger, caseId: number, run: RunRecord, until?: number): CaseLine[] {
  const scope = ledger.totals.scope(run.scopeId);
  const base = defaultScopeOf(ledger, scope);
  if (base === scope) return [{ caseId, scopeId: scope.id, until }];
  const own = { caseId, scopeId: scope.id, branch: run.branch, until };
  return base ? [own, { caseId, scopeId: base.id, until: Math.min(until ?? Infinity, run.endTime) }] : [own];
}
