import { describe, expect, it } from 'vitest';
import { runCommand } from '../support/command.js';
import { times } from '../support/lists.js';
import { DAY, manualClock, startService } from '../support/service.js';
import { iso, T0 } from '../support/testpilot.js';
import { plainTests, span } from './decline-stories.js';
import { agentRuns } from './stories.js';

const NOW = T0 + 90 * DAY;
const quarantineOf = (pattern, suite) => ({
  quarantine: [{ pattern, suite, reason: 'known', until: iso(NOW + DAY) }],
});
const start = (files, config) => startService({ files, config, clock: manualClock(NOW) });
const suiteOf = async ({ url }) => (await (await fetch(`${url}/api/v1/suites`)).json()).suites[0];

/** 40 tests, of which the 20 named "Shaky" have `change` from night 8 on. */
function nightsWith(change) {
  const step = {
    name: 'Save',
    outcome: 'passed',
    cache: { result: 'replayed' },
    judge: { verdict: 'passed' },
  };
  const tests = ({ step: stepChange, ...fields }) =>
    plainTests({
      change: (index) =>
        index < 20
          ? { name: `Shaky ${index}`, steps: [{ ...step, ...stepChange }], ...fields }
          : { steps: [step] },
    });
  return { ...span(0, 8, tests({})), ...span(8, 11, tests(change)) };
}

/** All that would alert. */
async function findingsOf(service) {
  const { judge, promotedFailures, siteErrorRises } = await suiteOf(service);
  return [
    ...Object.keys((await service.metrics()).by('decline', 'decline_size_ratio')),
    ...(judge.unanswered > 0 ? ['judge'] : []),
    ...(promotedFailures.length > 0 ? ['promoted'] : []),
    ...siteErrorRises.map(({ event }) => event),
  ].sort();
}

describe('a quarantined test', () => {
  it.each([
    [['pass_ratio', 'promoted', 'score'], { outcome: 'failed', regression: true }],
    [['latency', 'tokens'], { durationMs: 9000, usage: [{ inputTokens: 9000 }] }],
    [
      ['cache', 'judge', 'server_error'],
      {
        step: {
          cache: { result: 'unused' },
          judge: { verdict: 'no_answer' },
          events: [{ name: 'server_error' }],
        },
      },
    ],
  ])('raises none of %j until its quarantine ends', async (findings, change) => {
    let service = await start(nightsWith(change), quarantineOf('Shaky *', 'another-suite'));
    expect(await findingsOf(service)).toEqual(findings);
    service = await service.restart({ config: quarantineOf('Shaky *') });
    expect(await findingsOf(service)).toEqual([]);
    await service.advance(2 * DAY);
    expect(await findingsOf(service)).toEqual(findings);
  });

  it('is still counted, and hides no other test', async () => {
    const service = await start(nightsWith({ outcome: 'failed' }), quarantineOf('Shaky 1*'));
    expect((await service.metrics()).sum('pass_ratio', { window: 'recent' })).toBe(0.5);
    const { declines } = await suiteOf(service);
    expect(declines.find(({ alerts }) => alerts).now).toBeCloseTo(20 / 29);
  });

  it.each([
    [['blocked'], { outcome: 'blocked' }],
    [['cache_unused', 'cache_fallback'], { step: { cache: { result: 'fallback' } } }],
  ])('is in no share of %j', async (troubles, change) => {
    const shares = (share) => Object.fromEntries(troubles.map((trouble) => [trouble, share]));
    const service = await start(nightsWith(change));
    const since = { first_commit: 'c8', last_good_commit: 'c7' };
    const problemsOf = async (each, labels) =>
      Object.keys((await each.metrics()).by('problem', 'problem_start_timestamp_seconds', labels));
    expect((await problemsOf(service, since)).sort()).toEqual(troubles.toSorted());
    expect((await suiteOf(service)).findings).not.toEqual([]);
    const quiet = await service.restart({ config: quarantineOf('Shaky *') });
    expect((await suiteOf(quiet)).findings).toEqual([]);
    expect((await quiet.metrics()).by('trouble', 'recent_trouble_ratio')).toEqual(shares(0));
    expect(await problemsOf(quiet)).toEqual([]);
  });

  it('is no finding where it alone has always kept the cache low', async () => {
    const step = (index) => ({ name: 'Save', cache: { result: index < 30 ? 'unused' : 'replayed' } });
    const change = (index) => ({ name: `${index < 30 ? 'Shaky' : 'Sound'} ${index}`, steps: [step(index)] });
    const service = await start(span(0, 11, plainTests({ change })));
    expect((await suiteOf(service)).findings).toMatchObject([{ alert: 'TestrunCacheReplayLow' }]);
    const quiet = await service.restart({ config: quarantineOf('Shaky *') });
    expect((await suiteOf(quiet)).findings).toEqual([]);
  });
});

it('admin accept ends a rise of site errors, after which a further rise is one of its own', async () => {
  const service = await start(agentRuns([...times(5, () => ({})), { erring: 5 }, { erring: 5 }]));
  const rises = async () =>
    (await suiteOf(service)).siteErrorRises.map(({ before, level, since }) => [
      before,
      level,
      since.first.commit,
    ]);
  expect(await rises()).toEqual([[0, 5 / 21, 'c5']]);
  const { stdout } = await runCommand([
    'admin',
    'accept',
    'shop',
    '--state-dir',
    service.settings.stateDirectory,
  ]);
  expect(stdout).toContain('The server_error events of a passed test went from 0 to 0.24.');
  await service.advance(1000);
  expect(await rises()).toEqual([]);
  await service.land(agentRuns([{ erring: 20 }, { erring: 20 }], 7));
  expect(await rises()).toEqual([[5 / 21, 20 / 21, 'c7']]);
});
