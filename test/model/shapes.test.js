import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DEFAULT_REDACTION, redactRun } from '../../src/model/redact.js';
import { casesToTry, describeTrial } from '../support/trials.js';
import { ORDINARY_MESSAGES } from './ordinary-messages.js';
import { PRINTED_SECRETS } from './printed-secrets.js';

function redacted(test, options) {
  const run = { format: 'junit', tests: [{ key: 'k', id: 'a', name: 'a', ...test }] };
  redactRun(run, { ...DEFAULT_REDACTION, ...options });
  return run.tests[0];
}

const messageOf = (explanation) => redacted({ explanation }).explanation;

describe('a secret as a program prints it', () => {
  it.each(PRINTED_SECRETS)('goes from %j', (text, secret) => {
    const test = redacted({ id: text, name: text, explanation: text, attributes: { note: text } });
    const pieces = secret.match(/[a-z\d]{4,}/gi);
    expect(pieces.filter((piece) => JSON.stringify(test).includes(piece))).toEqual([]);
    expect(redacted(structuredClone(test))).toEqual(test);
  });

  it.each([
    [`{'Authorization': 'Token abc', 'Accept': '*/*'}`, `{'Authorization': '[redacted]', 'Accept': '*/*'}`],
    ['map[Authorization:[token abc] Host:[a]]', 'map[Authorization:[[redacted]] Host:[a]]'],
    ['Authorization: Bearer abc123 was refused', 'Authorization: [redacted] was refused'],
    ['Cookie: a=1; sid=abc gave 403', 'Cookie: [redacted] gave 403'],
    ['test_login[password=abc] failed', 'test_login[password=[redacted]] failed'],
    ['Uid=sa;Password=a b;Initial Catalog=shop', 'Uid=sa;Password=[redacted];Initial Catalog=shop'],
    [String.raw`"{\"token\":\"a\\\"b\",\"n\":1}"`, String.raw`"{\"token\":\"[redacted]\",\"n\":1}"`],
    ['postgres://app:a/b?c@db:5432/shop is down', 'postgres://db:5432/shop is down'],
    ['(GET /a?page=2&sid=abc&sort=name).', '(GET /a?page=2&sid=[redacted]&sort=name).'],
  ])('leaves the rest of %j', (text, expected) => {
    expect(messageOf(text)).toBe(expected);
  });
});

describeTrial('megabytes with no break, as in an encoded file', () => {
  const blob = 'aB3'.repeat(7_000_000);

  it.each(['eyJ', 'bearer ', 'sk-', ['-----BEGIN PRIVATE', 'KEY-----'].join(' ')])(
    'go whole after %j',
    (opening) => {
      expect(messageOf(opening + blob)).toMatch(/^(bearer )?\[redacted\]$/);
    },
  );

  it("are searched in a tool's output", () => {
    const actions = [{ output: `${blob} tulip77` }];
    expect(redacted({ explanation: 'saw tulip77', actions }).explanation).toBe('saw [redacted]');
  });
});

describe('an ordinary message', () => {
  it.each(ORDINARY_MESSAGES)('stays as it is: %j', (text) => {
    expect(messageOf(text)).toBe(text);
  });
});

describe('redacting twice', () => {
  const message = fc.constantFrom(...PRINTED_SECRETS.map(([text]) => text), ...ORDINARY_MESSAGES);
  const part = fc.tuple(message, fc.nat(40), fc.nat(120), fc.constantFrom('', ' ', '\n', '"', ', '));
  const text = fc
    .array(part, { maxLength: 8 })
    .map((parts) =>
      parts.map(([whole, from, length, gap]) => whole.slice(from, from + length) + gap).join(''),
    );

  it('changes nothing, however messages are cut and joined', () => {
    const patterns = fc.constantFrom([], [/\d{2}/g], [/act|ed\]/g]);
    fc.assert(
      fc.property(text, patterns, (given, own) => {
        const once = redacted(
          { id: given, name: given, group: given, explanation: given, artifacts: [{ url: given }] },
          { patterns: own },
        );
        expect(redacted(structuredClone(once), { patterns: own })).toEqual(once);
      }),
      { numRuns: casesToTry(500), seed: 1 },
    );
  });
});
