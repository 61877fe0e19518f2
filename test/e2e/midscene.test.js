import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { noEvents } from '../faults/support/conditions.js';
import { tempDir } from '../support/files.js';
import { installProject, MODEL, runInProject, startShop } from '../support/midscene/index.js';
import { program } from '../support/programs.js';
import { startPrometheus } from '../support/prometheus.js';
import { MINUTE, startService } from '../support/service.js';
import { RULES } from './alerts-support.js';

it("a change to a page that loses Midscene's cache raises the alert, which names a step", async () => {
  const [home, shop] = [tempDir(), await startShop()];
  onTestFinished(shop.stop);
  installProject(home);
  const checkOut = (times, strategy) =>
    runInProject(home, shop, program('chromium'), 'checkout.mjs', String(times), strategy);

  // As in a team's CI, the cache is filled once and then only read.
  await checkOut(1, 'read-write');
  rmSync(join(home, 'midscene_run/report'), { recursive: true });
  shop.modelCalls = 0;
  const service = await startService({ dir: join(home, 'midscene_run'), watchFunction: noEvents });
  const prometheus = await startPrometheus({
    exporters: [service.url],
    config: { rule_files: [join(RULES, '*.rules.yml')] },
  });
  const record = async (times) => {
    await checkOut(times, 'read-only');
    await service.land({});
    await service.advance(15 * MINUTE);
  };
  const declines = async () =>
    (await prometheus.api('alerts')).alerts.filter(
      ({ labels, state }) => labels.alertname === 'TestrunCacheHitDecline' && state === 'firing',
    );

  await record(8);
  await expect.poll(() => prometheus.value('testrun_cache_replay_ratio{window="recent"}')).toBe(1);
  expect(await declines()).toEqual([]);

  // In a suite this small, one lost step could be chance.
  shop.redesigned.push('the Sign in button', 'the Add to cart button');
  await record(3);
  await expect.poll(declines).toHaveLength(1);
  const description = async () => (await declines())[0]?.annotations.description;
  await expect.poll(description).toMatch(/replayed 50% .* down from 100%/);
  await expect.poll(description).toMatch(/The main loss is step "Locate - the (Sign in|Add to cart) button"/);

  const metrics = await service.metrics();
  expect(metrics.by('outcome', 'tests_total')).toMatchObject({ passed: 11, failed: 0 });
  await expect
    .poll(() => prometheus.value(`testrun_llm_model_tokens_total{model="${MODEL}",token_type="input"}`))
    .toBe(shop.modelCalls * 1000);
  expect(service.warnings()).toEqual([]);
});
