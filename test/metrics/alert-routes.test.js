import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { PROJECT } from '../support/files.js';

const configOf = (folder) => parse(readFileSync(join(PROJECT, folder, 'alertmanager.yml'), 'utf8'));
const [EXAMPLE, COMPOSE] = ['config/prometheus', 'deploy/compose'].map(configOf);

it('routes alike in the example and in Compose', () => {
  expect(COMPOSE.route).toEqual(EXAMPLE.route);
  expect(COMPOSE.receivers).toEqual(EXAMPLE.receivers.map(({ name }) => ({ name })));
});

it("waits for longer than Prometheus's default evaluation interval of a minute", () => {
  expect(Number(/^(\d+)s$/.exec(EXAMPLE.route.group_wait)[1])).toBeGreaterThan(60);
});
