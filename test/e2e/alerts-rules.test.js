import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { histories, nights, outcomeOf, passing, runFile } from '../metrics/trends-support.js';
import { describeShared } from '../support/files.js';
import { expectedOf, HALOS_CORPUS, HALOS_TREES, isTrusted, nameOf } from '../support/halos-corpus.js';
import { promtool } from '../support/prometheus.js';
import { startService } from '../support/service.js';
import { alertsOn, RULES } from './alerts-support.js';

async function pageOf(options) {
  const service = await startService(options);
  const { samples } = await service.metrics();
  await service.stop();
  return samples;
}

const namesOf = (alerts) => alerts.map(({ alertname }) => alertname.replace('Testrun', '')).sort();

describe('the rule files', () => {
  it('load with the example config', () => {
    const { status, output } = promtool(['check', 'config', join(RULES, 'prometheus.yml')]);
    expect(status, output).toBe(0);
  });

  it.each(readdirSync(join(RULES, 'tests')))('pass %s', (name) => {
    const { status, output } = promtool(['test', 'rules', join(RULES, 'tests', name)]);
    expect(status, output).toBe(0);
  });
});

describe("the rules on the exporter's own page", () => {
  /** Ten runs of 30 tests, of which the last three are changed. */
  const changed = (change, fields = {}) => {
    const usual = passing(30, { durationMs: 2000, usage: [{ inputTokens: 500 }], ...fields });
    return nights(10, (night) =>
      usual.map((test, index) => (night < 7 ? test : { ...test, ...change(index) })),
    );
  };
  const ofModel = (model, inputTokens) => passing(10, { model, usage: [{ inputTokens }] });
  const CASES = [
    [changed(() => ({})), []],
    [changed((index) => outcomeOf(index < 9 ? 'F' : 'P')), ['PassRatioDrop', 'TestNewlyBroken']],
    [changed((index) => outcomeOf(index < 9 ? 'B' : 'P')), ['BlockedShareHigh']],
    [changed((index) => outcomeOf(index < 3 ? 'R' : 'P')), ['FlakyTestsIncreased']],
    [changed(() => ({ durationMs: 5000 })), ['LatencyRegression']],
    [changed(() => ({ usage: [{ inputTokens: 2000 }] })), ['TokenSurge']],
    [
      nights(16, (night) => [...ofModel('small', 100), ...ofModel('large', night < 13 ? 100 : 900)]),
      ['TokenSurge'],
    ],
    [
      nights(24, (night) => (night < 21 && night % 4 > 0 ? ofModel('small', 100) : ofModel('large', 9000))),
      [],
    ],
    [runFile(0, passing(3, { outcome: 'skipped' }), { stoppedEarly: 'health_check' }), ['RunStoppedEarly']],
    [histories({ flaky: 'PFPPFFPFPPFF' }), []],
  ];

  it('raise the alerts that each kind of trouble calls for, and no others', async () => {
    const pages = [];
    for (const [files] of CASES) pages.push(await pageOf({ files, watch: { labels: { team: 'web' } } }));
    expect(alertsOn(pages).map(namesOf)).toEqual(CASES.map(([, names]) => names));
  });
});

describeShared('the rules on the Halos corpus', () => {
  it('raise a critical for mixed-3d, no more than a note for healthy-2d, and one alert for an untrusted scenario', async () => {
    const pages = [];
    for (const tree of HALOS_TREES) pages.push(await pageOf({ dir: join(HALOS_CORPUS, tree) }));
    const alerts = Object.fromEntries(alertsOn(pages).map((fired, index) => [HALOS_TREES[index], fired]));
    const critical = (tree) => namesOf(alerts[tree].filter(({ severity }) => severity === 'critical'));
    expect(critical('mixed-3d')).not.toEqual([]);
    expect(alerts['healthy-2d']).toMatchObject([{ alertname: 'TestrunMissedIntervals', severity: 'info' }]);
    expect(critical('counter-drift')).toContain('UnmuteIncorrect');
    for (const tree of ['perception-dead', 'psf-feed-dead', 'one-scenario-dead']) {
      for (const [label, expected] of Object.entries(expectedOf(tree).scenarios)) {
        const names = namesOf(alerts[tree].filter(({ scenario }) => scenario === nameOf(label)));
        if (isTrusted(expected)) expect(names).not.toContain('ScenarioUntrusted');
        else expect(names).toEqual(['ScenarioUntrusted']);
      }
    }
  });
});
