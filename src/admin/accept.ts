import { describeDecline, heldLevelsOf, type HistoryOptions, RunCache } from '../history/index.js';
import { countOf } from '../model/index.js';
import type { AdminAction } from './action.js';
import { scopesOf, suiteNamed } from './suites.js';

const brief = (level: number): number => Number(level.toPrecision(2));

/** Makes a suite's present level the normal one, which ends its declines and its rises of site errors. */
export function acceptSuite(name: string, options: HistoryOptions, now: number): AdminAction {
  const held: string[] = [];
  return {
    async prepare(ledger) {
      const cache = new RunCache(ledger);
      for (const scope of scopesOf(ledger, suiteNamed(ledger, name))) {
        const { declines, siteErrors } = await heldLevelsOf(cache, scope, options, now);
        held.push(...declines.map(describeDecline));
        for (const { event, before, level } of siteErrors)
          held.push(`The ${event} events of a passed test went from ${brief(before)} to ${brief(level)}.`);
      }
    },
    change(ledger) {
      ledger.declines.accept(suiteNamed(ledger, name).id, now);
      return {
        summary: `accept the present level of suite "${name}" as normal, with ${countOf(held.length, 'decline')}`,
        notes: [...held, 'Later runs are compared with this level. Broken tests still alert.'],
      };
    },
  };
}
