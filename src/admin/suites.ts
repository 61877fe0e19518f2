import type { Ledger, Scope, Suite } from '../ledger/index.js';
import { AdminError } from './action.js';

const NAMES_LISTED = 20;

/** By its present name. Throws `AdminError`. */
export function suiteNamed({ suites }: Ledger, name: string): Suite {
  const suite = suites.find(name);
  if (suite?.name === name) return suite;
  if (suite) throw new AdminError(`Suite "${name}" has been renamed to "${suite.name}".`);
  const names = suites.names().map((each) => `"${each}"`);
  const listed = names.slice(0, NAMES_LISTED).join(', ') + (names.length > NAMES_LISTED ? ' and others' : '');
  throw new AdminError(`There is no suite "${name}". The state has ${listed || 'none'}.`);
}

export function scopesOf({ totals }: Ledger, { name }: Suite): Scope[] {
  return totals.scopes().filter(({ labels }) => labels.suite === name);
}

/** Its totals stay stored, and go on from where they were if results come again. */
export function takeOffThePage({ totals }: Ledger, scope: Scope): void {
  totals.changeScope(scope, { recordedAt: 0 });
  totals.forgetIncrements(scope.id);
}
