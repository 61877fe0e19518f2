/** During a first start's backlog, declines are followed before anything is shown. */
import { expect, onTestFinished, vi } from 'vitest';
import { Publisher } from '../../src/ingest/publisher.js';
import { startService } from '../support/service.js';
import { trial } from '../support/trials.js';
import { plainTests, span } from './decline-stories.js';

/** More files than one commit takes. The decline begins in the first commit, and deepens in the last. */
const files = span(0, 130, (night) =>
  plainTests({ count: 10, failing: night < 60 ? 0 : night < 120 ? 3 : 6 }),
);
const reportsOf = (service) => service.pipeline.context.reports;

/** Without their culprits, which name the folder. */
function declinesIn(service) {
  return reportsOf(service)
    .all()[0]
    .declines.map(({ culprit, ...decline }) => decline);
}

function spyOn(target, method) {
  const spy = vi.spyOn(target, method);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

trial('shows nothing early, and ends with the declines that one pass finds', async () => {
  const keepUp = spyOn(Publisher.prototype, 'keepUp').mockResolvedValue();
  const declines = declinesIn(await startService({ files }));
  expect(declines[0]).toMatchObject({
    kind: 'pass_ratio',
    firstRun: { commit: 'c60' },
    now: expect.closeTo(0.4),
  });

  const seen = [];
  keepUp.mockImplementation(async function () {
    const { reports, ledger } = this.context;
    await reports.workAhead();
    seen.push({ shown: reports.all().length, stored: ledger.db.count('decline_changes') });
  });
  expect(declinesIn(await startService({ files }))).toEqual(declines);
  expect(seen.length).toBeGreaterThan(1);
  expect(seen.every(({ shown }) => shown === 0)).toBe(true);
  expect(seen.at(-1).stored).toBeGreaterThan(0);
});

trial('keeps in memory only the runs that its windows need, and reads none of those again', async () => {
  const service = await startService({ files });
  await service.land(span(130, 131, plainTests({ count: 10, failing: 6 })));
  const { cache } = reportsOf(service);
  expect(cache.digests.size).toBeLessThan(60);
  const pages = spyOn(service.ledger.tests, 'pagesOf');
  await service.land(span(131, 132, plainTests({ count: 10, failing: 6 })));
  expect(pages).toHaveBeenCalledTimes(1);
});
