import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runAt, startReading } from '../server/api-client.js';
import { startExporter } from '../support/cli.js';
import { PROJECT } from '../support/files.js';
import { SWEEP_START, sweepFiles } from '../support/halos.js';
import { DAY, manualClock } from '../support/service.js';
import { alertsOn, RULES } from './alerts-support.js';

/** Those about results, as against the exporter itself. */
const FILES = readdirSync(RULES).flatMap((name) => /^(?!exporter)(.*)\.rules\.yml$/.exec(name)?.[1] ?? []);

/** Returns the names of the alerts, once the real rules and the API have agreed on each. */
async function agreedAlerts({ url, metrics }) {
  const [fired] = alertsOn([(await metrics()).samples], FILES);
  const { suites } = await (await fetch(`${url}/api/v1/suites`)).json();
  const found = suites.flatMap(({ suite, findings }) =>
    findings.map(({ alert, severity, scenario }) => [suite, alert, severity, scenario].join(' ')),
  );
  expect(found.sort()).toEqual(
    fired
      .map(({ suite, alertname, severity, scenario }) => [suite, alertname, severity, scenario].join(' '))
      .sort(),
  );
  return fired.map(({ alertname }) => alertname);
}

describe('findings are what the alert rules raise', () => {
  it('with a kind for every rule', () => {
    const read = (...path) => readFileSync(join(...path), 'utf8');
    const namesIn = (text, pattern) => [...new Set(text.match(pattern))].sort();
    const source = ['findings.ts', 'safety/scenario-findings.ts'].map((file) =>
      read(PROJECT, 'src/history', file),
    );
    const rules = FILES.map((name) => read(RULES, `${name}.rules.yml`));
    expect(namesIn(source.join(), /Testrun\w+/g)).toEqual(namesIn(rules.join(), /(?<=- alert: )\w+/g));
  });

  it('on the demo', async () => {
    expect(await agreedAlerts(await startExporter(['--interval', '1h'], { command: 'demo' }))).toContain(
      'TestrunCacheHitDecline',
    );
  });

  it('on scenarios that are unhealthy, weak, untargeted or untrusted', async () => {
    const scenarios = {
      'slow-1min': [
        { over: 200, unmuteLag: 1500, muteLag: 6000 },
        { unmuteLag: 'never' },
        { muteLag: 'never', roi: [[5, null]] },
      ],
      'short-1min': [{ over: 100, under: 100 }],
      'crowded-1min': [{ inRoi: 100, under: 200, muteLag: 'never' }],
      'empty-1min': [{ inRoi: 0, expectedMute: 0, over: 240 }],
      'gaps-1min': [{}, {}, {}],
      'dead-1min': [{ over: 200 }],
    };
    const files = sweepFiles(scenarios, { banners: { 'dead-1min': ['perception'], 'gaps-1min': ['gaps'] } });
    expect(await agreedAlerts(await startReading({ files, clock: manualClock(SWEEP_START + DAY) }))).toEqual(
      expect.arrayContaining(['TestrunUnmuteNever', 'TestrunMuteIncorrect', 'TestrunScenarioUntrusted']),
    );
  });

  it('on a suite that is blocked, grows flaky, falls back and stops early', async () => {
    const steps = [{ name: 's', outcome: 'passed', cache: { result: 'fallback' } }];
    const testsAt = (hour) => [
      ...['a', 'b', 'c'].map((name) => ({ name, outcome: 'passed', flaky: hour >= 10, steps })),
      { name: 'd', outcome: 'blocked' },
    ];
    const runs = Array.from({ length: 14 }, (_, hour) => [
      `${hour}.json`,
      runAt(hour, testsAt(hour), hour === 13 ? { stoppedEarly: 'budget' } : {}),
    ]);
    expect(await agreedAlerts(await startReading({ files: Object.fromEntries(runs) }))).toEqual(
      expect.arrayContaining([
        'TestrunBlockedShareHigh',
        'TestrunFlakyTestsIncreased',
        'TestrunCacheReplayLow',
        'TestrunCacheErrorRatioHigh',
        'TestrunRunStoppedEarly',
      ]),
    );
  });
});
