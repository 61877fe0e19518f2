import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/model/index.js';
import { DEFAULT_REDACTION, redactRun } from '../../src/model/redact.js';

function redact(test, options = {}, run = {}) {
  const whole = {
    format: 'testrun',
    tests: [{ key: 'k', id: 'a', name: 'a', outcome: 'failed', ...test }],
    ...run,
  };
  redactRun(whole, { ...DEFAULT_REDACTION, ...options });
  return whole.tests[0];
}

const typing = (typedText) => ({ actions: [{ name: 'type', type: 'type', typedText }] });

describe('redaction', () => {
  it('removes typed text, tool content, prompts and output', () => {
    const test = redact({
      stdout: 'hidden',
      privateText: ['hidden'],
      secrets: ['hidden'],
      steps: [
        {
          prompt: 'hidden',
          reply: 'hidden',
          actions: [{ typedText: 'hidden', toolCalls: [{ input: 'hidden', output: 'hidden' }] }],
        },
      ],
    });
    expect(JSON.stringify(test)).not.toContain('hidden');
  });

  it('keeps what the user opts in to, and still removes declared secrets from it', () => {
    const test = redact(
      { stdout: 'token t0ps3cret', actions: [{ typedText: 'linen', input: 'query' }] },
      { keepTypedText: true, keepToolContent: true, keepOutput: true },
      { secrets: ['t0ps3cret'] },
    );
    expect(test).toMatchObject({
      stdout: 'token [redacted]',
      actions: [{ typedText: 'linen', input: 'query' }],
    });
  });

  it('scrubs repeats from four characters up', () => {
    expect(redact({ name: 'PIN 4821', ...typing('4821') }).name).toBe('PIN [redacted]');
    expect(redact({ name: 'Add 482', ...typing('482') }).name).toBe('Add 482');
  });

  it('scrubs a repeat that is escaped, encoded or overlaps another', () => {
    const explanation = 'sent "p@ss \\"x\\"" as p%40ss%20%22x%22, then abcdefgh';
    const test = redact({ explanation, secrets: ['p@ss "x"', 'abcde', 'cdefgh'] });
    expect(test.explanation).toBe('sent "[redacted]" as [redacted], then [redacted]');
  });

  it("scrubs one test's typed text from the others", () => {
    const run = { tests: [typing('hunter22'), { explanation: 'hunter22 was refused' }] };
    redactRun(run, DEFAULT_REDACTION);
    expect(run.tests[1].explanation).toBe('[redacted] was refused');
  });

  it('scrubs credentials that a message repeats out of tool content or context', () => {
    const test = redact({
      explanation: 'Signed in with hunter22 and code 902113',
      privateText: ['Use the password hunter22.'],
      actions: [{ output: '{"otp":"902113","with":"Signed"}' }],
    });
    expect(test.explanation).toBe('Signed in with [redacted] and code [redacted]');
  });

  it.each([
    ['Sign in with Swordfish43!', 'Swordfish43'],
    ['Your code is **739204**.', '739204'],
    ['Use “Tulip-77x” today', 'Tulip-77x'],
    ['Use _Tulip77x_—it works', 'Tulip77x'],
    ['验证码是739204。', '739204'],
    ['Try p@ssw!rd, then stop', 'p@ssw!rd'],
    ['The password is swordfish.', 'swordfish'],
    ['{"user":"ann","password":"swordfish"}', 'swordfish'],
  ])('scrubs the credential of the prompt or reply %j', (text, credential) => {
    for (const field of ['prompt', 'reply']) {
      const test = redact({ explanation: `It said ${credential} aloud`, steps: [{ [field]: text }] });
      expect(test.explanation).toBe('It said [redacted] aloud');
    }
  });

  it('keeps the words that a check expected, though a prompt was the same', () => {
    const steps = [{ prompt: 'refund', reply: 'Sorry' }];
    expect(redact({ explanation: 'Expected "Sorry" to contain "refund"', steps }).explanation).toBe(
      'Expected "[redacted]" to contain "refund"',
    );
  });

  it("scrubs a test's named parameter where its message repeats it bare", () => {
    const test = redact({ name: 'login[password=hunter22]', explanation: "assert login('hunter22')" });
    expect(test.explanation).toBe("assert login('[redacted]')");
  });

  it('removes attributes that are named like secrets, and the query of a link', () => {
    const attributes = {
      'db.password': 'tulip',
      pin: 4821,
      max_tokens: 4096,
      'page.url': 'https://a.test/?b=1',
    };
    const artifacts = [{ kind: 'log', url: 'https://ann:a?b@files.test/log?c=1' }];
    expect(redact({ attributes, artifacts })).toMatchObject({
      attributes: {
        'db.password': '[redacted]',
        pin: '[redacted]',
        max_tokens: 4096,
        'page.url': 'https://a.test/',
      },
      artifacts: [{ url: 'https://files.test/log' }],
    });
  });

  it('finds each of many known values', () => {
    const secrets = Array.from({ length: 30 }, (_, index) => `tulip${index}x`);
    expect(redact({ explanation: secrets.join(' '), secrets }).explanation).toBe(
      secrets.map(() => '[redacted]').join(' '),
    );
  });

  it('scrubs before it cuts long text', () => {
    const explanation = `${'x'.repeat(LIMITS.textLength - 6)}hunter22 and more`;
    const result = redact({ explanation, ...typing('hunter22') }).explanation;
    expect(result).toBe(`${'x'.repeat(LIMITS.textLength - 6)}…`);
  });

  it('does not let a typed word rename an outcome or an action type', () => {
    expect(
      redact({ actions: [{ type: 'click', typedText: 'click' }, { typedText: 'failed' }] }),
    ).toMatchObject({
      outcome: 'failed',
      actions: [{ type: 'click' }, {}],
    });
  });

  it.each([
    ['Opened /cart?a1b2c3d4e5, not /colou?r/', 'Opened /cart?[redacted], not /colou?r/'],
    [
      'Opened https://ann:p@ss@shop.test/cart?sid=1#top.',
      'Opened https://shop.test/cart?sid=[redacted]#top.',
    ],
    ['(see https://shop.test/a#frag)', '(see https://shop.test/a#frag)'],
    ['POST /api/save?token=abc gave 500', 'POST /api/save?token=[redacted] gave 500'],
    ['Is it on/off? Ask ann@shop.test', 'Is it on/off? Ask ann@shop.test'],
    ['Authorization: Token abc\nnext', 'Authorization: [redacted]\nnext'],
    ['sent Bearer abc123def456', 'sent Bearer [redacted]'],
    ['Basic navigation works', 'Basic navigation works'],
    ['\u001b[31mred\u001b[0m\r\nline', 'red\nline'],
  ])('turns %j into %j', (explanation, expected) => {
    expect(redact({ explanation }).explanation).toBe(expected);
  });

  it("applies the user's patterns to every text, codes and attributes included", () => {
    const test = redact(
      { reason: 'acct-77', attributes: { key: 'for acct-78' } },
      { patterns: [/acct-\d+/g] },
    );
    expect(test).toMatchObject({ reason: '[redacted]', attributes: { key: 'for [redacted]' } });
  });
});
