import {
  type Decline,
  declinesOf,
  describeDecline,
  type HistoryOptions,
  RunCache,
} from '../history/index.js';
import { countOf } from '../model/index.js';
import type { AdminAction } from './action.js';
import { scopesOf, suiteNamed } from './suites.js';

/** Makes a suite's present level the normal one, which ends its declines. */
export function acceptSuite(name: string, options: HistoryOptions, now: number): AdminAction {
  const held: Decline[] = [];
  return {
    async prepare(ledger) {
      const cache = new RunCache(ledger);
      for (const scope of scopesOf(ledger, suiteNamed(ledger, name))) {
        const { declines } = await declinesOf(cache, scope, options, Number.MAX_SAFE_INTEGER);
        held.push(...declines.filter(({ isHeld, isRepeat }) => isHeld && !isRepeat));
      }
    },
    change(ledger) {
      ledger.declines.accept(suiteNamed(ledger, name).id, now);
      return {
        summary: `accept the present level of suite "${name}" as normal, with ${countOf(held.length, 'decline')}`,
        notes: [
          ...held.map(describeDecline),
          'Later runs are compared with this level. Broken tests still alert.',
        ],
      };
    },
  };
}
