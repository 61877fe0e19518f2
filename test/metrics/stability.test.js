import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { METRICS } from '../../src/metrics/index.js';
import { PROJECT } from '../support/files.js';

const stable = [...METRICS.values()].filter(({ stability }) => stability === 'stable');

describe('the stable metrics', () => {
  // The fixture has a line for each released metric: its name, type and labels. It only ever grows.
  it('include every released one, with its type and labels', () => {
    const path = join(import.meta.dirname, 'fixtures/released-metrics.txt');
    const released = readFileSync(path, 'utf8').trim().split('\n');
    const present = new Set(
      stable.map(({ name, type, labels }) => [name, type, ...labels.map((label) => label.name)].join(' ')),
    );
    expect(released.length).toBeGreaterThanOrEqual(189);
    expect(released.filter((line) => !present.has(line))).toEqual([]);
  });

  it('include every one that a bundled rule reads', () => {
    const config = join(PROJECT, 'config');
    const read = readdirSync(config, { recursive: true })
      .filter((name) => /\.ya?ml$/.test(name))
      .flatMap((name) => readFileSync(join(config, name), 'utf8').match(/\btestrun_\w+/g) ?? [])
      .flatMap((name) => METRICS.get(name) ?? METRICS.get(name.replace(/_(bucket|sum|count)$/, '')) ?? []);
    expect(read.length).toBeGreaterThan(0);
    expect(read.filter((metric) => !stable.includes(metric)).map(({ name }) => name)).toEqual([]);
  });
});
