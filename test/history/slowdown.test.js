import { expect, it } from 'vitest';
import { nights } from '../metrics/trends-support.js';
import { startService } from '../support/service.js';

it.each([
  ['a sudden change', [200, 200, 200, 200, 6000, 6000], ['c4']],
  ['a hiccup just before the change', [200, 200, 200, 1400, 6000, 6000], ['c4']],
  ['a hiccup before one slow run', [200, 200, 200, 1400, 6000], ['c4']],
  ['a drift before a jump', [1000, 2000, 2400, 2600, 2700, 12000], ['c5']],
  ['a change that was undone', [200, 200, 200, 6000, 6000, 200], []],
])('names the commit that slowed a step, given %s', async (_, durations, commits) => {
  const files = nights(
    durations.length,
    (night) => [
      { name: 'Finds', outcome: 'passed', steps: [{ name: 'Search', durationMs: durations[night] }] },
    ],
    (night) => ({ ci: { branch: 'main', commit: `c${night}` } }),
  );
  const metrics = await (await startService({ files })).metrics();
  expect(metrics.all('slowdown_seconds', { step: 'Search' }).map(({ labels }) => labels.commit)).toEqual(
    commits,
  );
});
