/**
 * One run of Playwright with allure-playwright 3.15, and one of cucumber-js 12.9, as each reporter wrote them. Only
 * paths, host names and the date were changed.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from '../../support/files.js';

function filesIn(path, prefix = '') {
  const directory = join(PROJECT, 'test', path);
  return Object.fromEntries(
    readdirSync(directory).map((name) => [prefix + name, readFileSync(join(directory, name), 'utf8')]),
  );
}

export const ALLURE = filesIn('golden/fixtures/allure/input', 'allure-results/');
export const ALLURE_COPIES = filesIn('formats/fixtures/allure');
export const MESSAGES = filesIn('golden/fixtures/cucumber/input');
export const CUCUMBER_COPIES = filesIn('formats/fixtures/cucumber');

export const only = (files, name) => ({ [name]: files[name] });

/** The counters that have moved, by outcome or by format. */
export async function counted(service, label = 'outcome') {
  const metrics = await service.metrics();
  const moved = (name) =>
    Object.fromEntries(Object.entries(metrics.by(label, name)).filter(([, sum]) => sum > 0));
  return { runs: moved('runs_total'), tests: moved('tests_total') };
}
