/** What people are told, and in which order: the exporter, Prometheus and Alertmanager with the example config. */
import { expect, it } from 'vitest';
import { cachedTests, plainTests, span } from '../history/decline-stories.js';
import { HEALTHY_CLIPS, sweepOn, UNSAFE_CLIPS } from '../history/stories.js';
import { runCli } from '../support/cli.js';
import { SWEEP_START } from '../support/halos.js';
import { startJaeger } from '../support/jaeger.js';
import { DAY, manualClock } from '../support/service.js';
import { pageAt, spanAt, startStory } from './alerts-support.js';

const failure = (explanation, owner) => ({ outcome: 'failed', explanation, owner });

it('holds a fall of the replay ratio from 89% to 73% until it recovers or is accepted', async () => {
  const HEALTHY = cachedTests();
  // As misses, since fallbacks have an alert of their own.
  const LOW = cachedTests({ lost: ['Sign in'] }).map((test) => ({
    ...test,
    steps: test.steps.map((step) =>
      step.cache.result === 'fallback' ? { ...step, cache: { ...step.cache, result: 'unused' } } : step,
    ),
  }));
  const jaeger = await startJaeger();
  const story = await startStory({
    files: span(0, 10, HEALTHY),
    watch: { labels: { team: 'web' } },
    config: {},
    env: { ...jaeger.env, TESTRUN_TRACE_LINK: jaeger.link },
  });
  const { service, prometheus } = story;
  expect(await story.firing()).toEqual([]);

  await story.land(span(10, 13, LOW));
  await story.expectNext('team: firing CacheHitDecline');
  const [{ labels, annotations }] = story.sent('CacheHitDecline');
  expect(labels).toMatchObject({ suite: 'shop', team: 'web', severity: 'warning' });
  expect(annotations.description).toMatch(/^Suite shop replayed 73.33% .* from 89.17%\..* at commit c10\./);
  expect(annotations.description).toContain('The main reason is unused_element_is_missing');
  expect(annotations.dashboard_url).toBe('http://localhost:3000/d/testrun-cache?var-suite=shop');
  expect(await pageAt(annotations.page_url)).toContain('shop');
  const link = new URL(annotations.trace_url);
  expect(link.origin + link.pathname).toBe(`${jaeger.url}/trace/${annotations.trace_id}`);
  await pageAt(link);
  const linkedSpan = async () =>
    (await jaeger.trace(annotations.trace_id)).find(
      ({ spanId }) => spanId === link.searchParams.get('uiFind'),
    );
  await expect.poll(async () => (await linkedSpan())?.name).toContain('Sign in');

  await story.land(span(13, 45, LOW));
  expect(await prometheus.value('testrun_cache_replay_ratio{window="baseline"}')).toBeCloseTo(0.733);
  expect(await story.firing()).toEqual(['CacheHitDecline']);
  await story.land(span(45, 48, HEALTHY));
  await story.expectNext('team: resolved CacheHitDecline');

  await story.land(span(48, 51, LOW));
  await story.expectNext('team: firing CacheHitDecline');
  const accept = await runCli(['admin', 'accept', 'shop', '--state-dir', service.settings.stateDirectory]);
  expect(accept.code, accept.stderr).toBe(0);
  await service.advance(1000);
  await story.expectNext('team: resolved CacheHitDecline');
  expect(new Set(story.sent('CacheHitDecline').map(({ fingerprint }) => fingerprint)).size).toBe(1);
  const { groups } = await prometheus.api('rules');
  expect(groups.flatMap(({ rules }) => rules).filter(({ health }) => health !== 'ok')).toEqual([]);
});

it('tells each owner of a test that has failed 25 times, until it passes, leaves or is quarantined', async () => {
  const OWNERS = ['payments', '@acme/search', 'someone-else'];
  const failing = (...broken) =>
    plainTests({
      change: (index) => ({
        owner: OWNERS[index],
        ...(broken.includes(index) && failure('No basket', OWNERS[index])),
      }),
    });
  const story = await startStory({ files: span(0, 5, failing()) });
  await story.land(span(5, 7, failing(0, 1, 2)));
  await story.expectNext(...['payments', 'search', 'team'].map((name) => `${name}: firing TestNewlyBroken`));

  await story.land(span(7, 30, failing(0, 1, 2)));
  const { alerts } = await story.prometheus.api('alerts');
  expect(alerts.map(({ annotations }) => annotations.description)).toEqual(
    OWNERS.map(() => expect.stringContaining('25 failures in a row since commit c5')),
  );

  await story.land(span(30, 31, failing(1, 2)));
  await story.expectNext('payments: resolved TestNewlyBroken');
  await story.land(span(31, 35, failing(1, 2).toSpliced(1, 1)));
  await story.expectNext('search: resolved TestNewlyBroken');
  await story.restart({ quarantine: [{ pattern: 'Test 2', reason: 'SHOP-12', until: '2099-01-01' }] });
  await story.expectNext('team: resolved TestNewlyBroken');
});

it('tells of a second breakage during the first', async () => {
  // So many tests that neither breakage is a drop of the pass ratio.
  const suite = (change) => plainTests({ count: 320, change });
  const first = (index) => index === 0 && failure('The basket is empty');
  const second = (index) => index > 0 && index <= 30 && failure('Sign-in was refused');
  const story = await startStory({ files: { ...span(0, 3, suite()), ...span(3, 5, suite(first)) } });
  await story.expectNext('team: firing TestNewlyBroken');

  await story.land(
    span(
      5,
      7,
      suite((index) => first(index) || second(index)),
    ),
  );
  await story.expectNext('team: firing TestNewlyBroken, firing TestNewlyBroken');
  const [earlier, ...both] = story.sent('TestNewlyBroken');
  const { annotations } = both.find(({ fingerprint }) => fingerprint !== earlier.fingerprint);
  expect(annotations.description).toMatch(/ and 25 more, .* since commit c5 .* Sign-in was refused/);
  expect(await pageAt(annotations.page_url)).toContain('c5');

  await story.land(span(7, 8, suite(first)));
  await story.expectNext('team: firing TestNewlyBroken, resolved TestNewlyBroken');
  await story.land(span(8, 9, suite()));
  await story.expectNext('team: resolved TestNewlyBroken');
});

it('keeps the critical alerts through a dead rig, and resolves them with a trusted run', async () => {
  const CRITICAL = ['UnmuteIncorrect', 'UnmuteNever', 'UnmuteSlow'];
  const WARNINGS = ['ClipPassRatioLow', 'MatchMeanLow', 'MatchMedianLow'];
  const message = (names) => `team: ${names.map((name) => `firing ${name}`).join(', ')}`;
  const story = await startStory({
    files: sweepOn(0, HEALTHY_CLIPS),
    clock: manualClock(SWEEP_START + 9 * DAY),
  });
  await story.landTogether(CRITICAL.length + WARNINGS.length, sweepOn(1, UNSAFE_CLIPS));
  // Critical alerts are repeated more often, and so have a message of their own.
  await story.expectNext(message(CRITICAL), message(WARNINGS));
  const [{ labels, annotations }] = story.sent('UnmuteNever');
  expect(labels.severity).toBe('critical');
  expect(labels).not.toHaveProperty('scenario_figure');
  expect(annotations.description).toMatch(
    /since commit c0de001, .* \(last good: c0de000\)\. The worst clips: \S+$/,
  );
  expect(await pageAt(annotations.description.split(' ').at(-1))).toContain('scn_0003');
  expect(spanAt(story.service, annotations.trace_url).name).toBe('scn_0003');
  expect(await pageAt(annotations.page_url)).toContain('scn_0003');

  await story.land(sweepOn(2, HEALTHY_CLIPS, { isDead: true }));
  await story.expectNext(message([...WARNINGS, 'ScenarioUntrusted']));
  expect(story.sent('ScenarioUntrusted')[0].annotations.description).toMatch(
    /since commit c0de002, .* \(last good: c0de001\)\. .* on commit c0de001, stands/,
  );
  expect(await story.firing()).toEqual(expect.arrayContaining(CRITICAL));

  await story.land(sweepOn(3, HEALTHY_CLIPS, { isDead: true }));
  const { alerts } = await story.prometheus.api('alerts');
  const untrusted = alerts.find((alert) => alert.labels.alertname === 'TestrunScenarioUntrusted');
  expect(untrusted.annotations.description).toContain('since commit c0de002');
  await story.expectNext();

  // A group_interval may end between two of these, so they need not share a message.
  await story.land(sweepOn(4, HEALTHY_CLIPS));
  const names = [...CRITICAL, ...WARNINGS, 'ScenarioUntrusted'];
  await expect.poll(() => names.map(story.told)).toEqual(names.map(() => ['firing', 'resolved']));
});

it('sends one message for one drop in a testrun suite, however many causes it has', async () => {
  const CAUSES = ['The basket is empty', 'Sign-in was refused', 'The search index is gone'];
  const outage = plainTests({ change: (index) => index < 12 && failure(CAUSES[index % 3]) });
  const story = await startStory({ files: span(0, 10, plainTests()) });
  await story.landTogether(4, span(10, 13, outage));
  await story.expectNext(`team: firing PassRatioDrop${', firing TestNewlyBroken'.repeat(3)}`);
  await story.land(span(13, 16, outage));
  expect(await story.firing()).toEqual(['PassRatioDrop', ...CAUSES.map(() => 'TestNewlyBroken')]);
  await story.expectNext();
});

it('says of flaky, blocked, stopped and overdue runs where and when, with links that open', async () => {
  const troubled = plainTests({
    change: (index) =>
      index < 2 ? { flaky: true } : index < 14 && { outcome: 'blocked', reason: 'captcha' },
  });
  const story = await startStory({
    files: {
      ...span(0, 8, plainTests()),
      ...span(8, 11, troubled),
      ...span(11, 13, troubled, { stoppedEarly: 'health_check' }),
    },
    watch: { expected_interval: '1s' },
  });
  for (const [name, text] of Object.entries({
    FlakyTestsIncreased: /Newly flaky: "Test \d", "Test \d"\. .* since commit c8, .* \(last good: c7\)\.$/,
    BlockedShareHigh: /is captcha, as in "Test \d+"\. .* since commit c8, .* \(last good: c7\)\.$/,
    RunStoppedEarly: /\(health_check\).* since commit c11, .* \(last good: c10\)\.$/,
    RunsOverdue: /on commit c12\.$/,
  })) {
    await expect.poll(() => story.told(name)).toEqual(['firing']);
    const [{ annotations }] = story.sent(name);
    expect(annotations.description).toMatch(text);
    expect(await pageAt(annotations.page_url)).toContain('c11');
    expect(spanAt(story.service, annotations.trace_url), name).toBeDefined();
  }
});
