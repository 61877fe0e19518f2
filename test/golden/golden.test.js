/** What one sample of each format becomes, as text to review. `npm run golden` writes it again. */
import { cpSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FORMAT_NAMES, formatTime } from '../../src/model/index.js';
import { PROJECT, tempDir } from '../support/files.js';
import { DAY, manualClock, startService } from '../support/service.js';

const WRITTEN_AT = Date.parse('2026-11-20T12:00:00Z');
/** The other formats have their sample in `fixtures/FORMAT/input`. */
const EXAMPLES = { testpilot: 'testpilot', halos: 'halos', testrun: 'browser-agent' };

function copySample(format, dir) {
  const own = join(import.meta.dirname, 'fixtures', format, 'input');
  cpSync(format in EXAMPLES ? join(PROJECT, 'examples', EXAMPLES[format]) : own, dir, { recursive: true });
  for (const path of readdirSync(dir, { recursive: true }))
    utimesSync(join(dir, path), WRITTEN_AT / 1000, WRITTEN_AT / 1000);
}

/** The exporter's own series differ from run to run, and the help texts are in docs/metrics.md. */
function metricsText({ text }) {
  return `${text
    .split('\n')
    .filter((line) => line.includes('{suite='))
    .join('\n')}\n`;
}

function attributeLines(attributes, indent) {
  return Object.entries(attributes).map(([name, value]) => `${indent}${name} = ${JSON.stringify(value)}`);
}

function spanText({ name, traceId, spanId, parentSpanId, startTime, endTime, ...span }) {
  return [
    name,
    `  span ${traceId}/${spanId}${parentSpanId ? `, child of ${parentSpanId}` : ''}`,
    `  from ${formatTime(startTime)} to ${formatTime(endTime)}`,
    ...(span.errorMessage === undefined ? [] : [`  error ${JSON.stringify(span.errorMessage)}`]),
    ...attributeLines(span.attributes, '  '),
    ...(span.events ?? []).flatMap((event) => [
      `  event ${event.name} at ${formatTime(event.time)}`,
      ...attributeLines(event.attributes, '    '),
    ]),
    ...(span.links ?? []).flatMap((link) => [
      `  link ${link.traceId}/${link.spanId}`,
      ...attributeLines(link.attributes, '    '),
    ]),
    '',
  ].join('\n');
}

it.each(FORMAT_NAMES)('%s gives its golden metrics and spans', async (format) => {
  const home = tempDir();
  copySample(format, join(home, 'results'));
  const service = await startService({
    home,
    watch: { timezone: 'UTC' },
    clock: manualClock(WRITTEN_AT + DAY),
  });
  const metrics = await service.metrics({ accept: 'application/openmetrics-text' });
  expect(Object.keys(metrics.by('format', 'runs_total'))).toEqual([format]);
  await expect(metricsText(metrics)).toMatchFileSnapshot(`fixtures/${format}/metrics.txt`);
  await expect(service.spans().map(spanText).join('\n')).toMatchFileSnapshot(`fixtures/${format}/spans.txt`);
});
