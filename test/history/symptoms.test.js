import { describe, expect, it } from 'vitest';
import { riseIn } from '../../src/history/symptoms/site-errors.js';
import { seededRandom } from '../metrics/trends-support.js';
import { startReading } from '../server/api-client.js';
import { times } from '../support/lists.js';
import { DAY, manualClock } from '../support/service.js';
import { T0 } from '../support/testpilot.js';
import { agentRuns } from './stories.js';

async function suiteAfter(nights, config) {
  const service = await startReading({ files: agentRuns(nights), clock: manualClock(T0 + 60 * DAY), config });
  return (await service.api('suites')).suites[0];
}

const since = (first, lastGood) => ({ first: { commit: first }, lastGood: { commit: lastGood } });

describe('symptoms', () => {
  it('are held long after they have filled the baseline', async () => {
    const suite = await suiteAfter(
      times(45, (night) => (night < 4 ? {} : { silent: 20, erring: 10, promoted: 'F' })),
    );
    expect(suite.judge).toMatchObject({ asked: 20, unanswered: 20, since: since('c4', 'c3') });
    expect(suite.promotedFailures).toMatchObject([
      { test: { name: 'Refund' }, failureStreak: 41, since: since('c4', 'c3') },
    ]);
    expect(suite.siteErrorRises).toMatchObject([
      { event: 'server_error', level: 0.5, before: 0, since: since('c4', 'c3') },
    ]);
  });

  it("leave out a third party's errors", async () => {
    const suite = await suiteAfter(
      times(7, (night) => ({ erring: night < 4 ? 0 : 20, kind: 'third_party' })),
    );
    expect(suite.siteErrorRises).toEqual([]);
  });

  it.each([
    [['P', 'F', 'S', 'B'], 1],
    [['PPP', 'PFP'], 1],
    [['F', 'P'], 0],
    [['F', '', '', ''], 0],
  ])('find in a promoted case with the runs %j %i failure', async (letters, count) => {
    expect((await suiteAfter(letters.map((promoted) => ({ promoted })))).promotedFailures).toHaveLength(
      count,
    );
  });

  it('leave out a promoted case that is quarantined', async () => {
    const quarantine = [{ pattern: 'Refund', reason: 'known', until: '2099-01-01' }];
    expect((await suiteAfter([{ promoted: 'F' }], { quarantine })).promotedFailures).toEqual([]);
  });
});

describe('a rise of site errors', () => {
  const riseOf = (counts) =>
    riseIn(
      counts.map((tests) => ({ passed: 20, tests, errors: tests })),
      30,
    );

  it.each([
    ['two high runs', [0, 0, 0, 8, 8], 3],
    ['one that is half mended', [0, 0, 0, 8, 8, 2], 3],
    ['a rise after a lone outage', [0, 0, 0, 20, 0, 0, 8, 8], 6],
    ['one high run', [0, 0, 0, 20], undefined],
    ['errors from the start', [8, 8, 8, 8, 8], undefined],
    ['one that is mended', [0, 0, 0, 8, 8, 0], undefined],
  ])('is judged rightly for %s', (_, counts, from) => {
    expect(riseOf(counts)?.from).toBe(from);
  });

  it.each([0.02, 0.2, 0.5])('is rare where each test has an error with the chance %f', (chance) => {
    const random = seededRandom('site');
    const starts = times(40, () => {
      const counts = times(50, () => times(20, () => random() < chance).filter(Boolean).length);
      return new Set(counts.flatMap((_, index) => riseOf(counts.slice(0, index + 1))?.from ?? [])).size;
    });
    expect(starts.reduce((sum, count) => sum + count)).toBeLessThanOrEqual(2);
  });
});
