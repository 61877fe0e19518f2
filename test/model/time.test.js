import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseTime } from '../../src/model/index.js';

it('reads a time in UTC with milliseconds as Date does', () => {
  const dates = fc.date({ min: new Date('2000-01-01'), max: new Date('2999-12-31'), noInvalidDate: true });
  fc.assert(fc.property(dates, (date) => parseTime(date.toISOString()) === date.getTime()));
});

it.each([
  '2026-13-01T10:00:00.000Z',
  '2026-03-00T10:00:00.000Z',
  '2026-02-30T10:00:00.000Z',
  '2026-04-31T10:00:00+01:00',
  '2026-03-02T25:00:00.000Z',
  '2026-03-02T10:60:00.000Z',
])('takes %s for no time, also straight after a good one', (text) => {
  expect(parseTime('2026-03-02T10:00:00.250Z')).toBe(Date.UTC(2026, 2, 2, 10, 0, 0, 250));
  expect(parseTime(text)).toBeUndefined();
});
