import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/file.js';
import { matchesTest, quarantineOf } from '../../src/model/index.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';

const TEST = { id: 'c41', name: 'cart.spec.ts › cart › adds an item [eu] (2)' };
const entriesOf = (...entries) =>
  parseConfig(`quarantine:\n${entries.map((entry) => `  - { ${entry} }\n`).join('')}`, 'c.yaml').quarantine;

describe('a pattern for tests', () => {
  it.each([
    [TEST.name, true],
    ['c41', true],
    ['cart.spec.ts > cart > *', true],
    ['*adds*[eu] (2)', true],
    ['adds an item', false],
    ['cart.spec.ts', false],
    ['*[us]*', false],
    ['c4*41', false],
  ])('%j fits: %s', (pattern, fits) => {
    expect(matchesTest(pattern, TEST)).toBe(fits);
  });
});

describe('a quarantine', () => {
  it('holds through its last day, in its own suite', () => {
    const entries = entriesOf('pattern: "cart*", reason: SHOP-12, until: 2027-01-31, suite: web');
    const at = (suite, time) => quarantineOf(entries, suite, TEST, Date.parse(time))?.reason;
    expect(at('web', '2027-01-31T23:59:59Z')).toBe('SHOP-12');
    expect(at('web', '2027-02-01T00:00:00Z')).toBeUndefined();
    expect(at('api', '2027-01-01T00:00:00Z')).toBeUndefined();
  });

  it('is the entry that ends last, of those that fit', () => {
    const entries = entriesOf(
      'pattern: c41, reason: short, until: 2027-01-01',
      'pattern: c41, reason: long, until: "2027-03-01T12:00:00+01:00"',
      'pattern: c42, reason: other, until: 2028-01-01',
    );
    expect(quarantineOf(entries, 'web', TEST, 0)).toMatchObject({
      reason: 'long',
      endsAt: Date.UTC(2027, 2, 1, 11),
    });
  });

  it.each([
    ['pattern: a, reason: b', 'line 2: quarantine[0].until is missing'],
    ['pattern: a, until: 2027-01-01', 'quarantine[0].reason is missing'],
    ['pattern: " ", reason: b, until: 2027-01-01', 'pattern: must not be empty'],
    ['pattern: a, reason: b, until: 2027-02-30', 'until: expected a date such as'],
    ['pattern: a, reason: b, until: next week', 'until: expected a date such as'],
    ['pattern: a, reason: b, until: 2027-01-01, suit: web', 'Did you mean "suite"?'],
  ])('is refused as { %s }', (entry, message) => {
    expect(() => entriesOf(entry)).toThrow(message);
  });

  it('gets a warning from check once it has expired', async () => {
    const quarantine = [
      { pattern: 'old', reason: 'a', until: '2020-01-01' },
      { pattern: 'current', reason: 'b', until: '2999-01-01' },
    ];
    const cwd = writeTree(tempDir(), { 'c.yaml': { quarantine } });
    const { code, stdout } = await runCommand(['check', '--config', join(cwd, 'c.yaml')], { cwd });
    expect([code, stdout.match(/warn The quarantine of [^,]*/g)]).toEqual([
      0,
      ['warn The quarantine of "old" ended on 2020-01-01'],
    ]);
  });
});
