import { describe, expect, it } from 'vitest';
import { caseKeyOf } from '../../src/model/index.js';
import { DEFAULT_REDACTION, redactRun } from '../../src/model/redact.js';

function redacted(tests, header = {}, options = {}) {
  const run = structuredClone({
    format: 'testpilot',
    ...header,
    tests: tests.map((test) => ({ id: 'a', name: 'a', ...test })),
  });
  redactRun(run, { ...DEFAULT_REDACTION, ...options });
  return run;
}

const typing = (...texts) => ({ actions: texts.map((typedText) => ({ name: 'type', typedText })) });

describe('typed text', () => {
  it('never rewrites what names a run or a variant', () => {
    const header = {
      id: 'nightly-build77',
      runId: 'nightly-build77',
      name: 'main',
      ci: {
        branch: 'main',
        commit: '9f1234ab77',
        pipelineId: '1234',
        jobUrl: 'https://ci.test/nightly-build77',
      },
      groups: [{ name: 'main' }],
    };
    const test = {
      id: 'main-1234',
      platform: 'main',
      model: 'gpt-4o',
      configuration: 'nightly-build77',
      group: 'main',
      owner: 'qa@acme.test',
    };
    const run = redacted(
      [{ ...test, ...typing('1234', 'main', '9f1234ab77', 'gpt-4o', 'nightly-build77', 'qa@acme.test') }],
      header,
    );
    expect(run).toMatchObject({ ...header, tests: [test] });
    expect(run.tests[0].caseKey).toBeUndefined();
  });

  it.each(['Login', 'Checkout', 'red shoes', '1234', '49.99', '2026-11-02'])(
    'such as %j renames no other test or step',
    (text) => {
      const other = { name: `${text} works`, steps: [{ name: `Click ${text}` }] };
      expect(redacted([{ ...typing(text), secrets: [text] }, other]).tests[1]).toMatchObject(other);
    },
  );

  it.each(['hunter2', 'Tr0ub4dor&3', 'S3cret-pw', '493817'])(
    "such as %j leaves other tests' names and steps, which keep their history",
    (text) => {
      const other = { id: 'b', name: `refuses ${text}`, steps: [{ name: `Enter ${text}` }] };
      const [, test] = redacted([typing(text), other]).tests;
      expect(test).toMatchObject({ name: 'refuses [redacted]', steps: [{ name: 'Enter [redacted]' }] });
      expect(caseKeyOf(test)).toBe(caseKeyOf(other));
    },
  );

  it("that is a credential leaves another test's id, whose case stays the same", () => {
    const other = { id: 'login[hunter2]' };
    const { tests } = redacted([typing('hunter2'), other]);
    expect(tests[1].id).toMatch(/^login\[\[redacted\]\]~[\da-f]{8}$/);
    expect(caseKeyOf(tests[1])).toBe(caseKeyOf(other));
    expect(redacted(tests).tests).toEqual(tests);
  });

  it("that is a common word leaves the test's own name, other words and other tests' messages", () => {
    const { tests } = redacted([
      { name: 'finds main', explanation: 'No main in this domain', ...typing('main') },
      { explanation: 'Exception in thread "main"' },
    ]);
    expect(tests).toMatchObject([
      { name: 'finds main', explanation: 'No [redacted] in this domain' },
      { explanation: 'Exception in thread "main"' },
    ]);
  });

  it('that went into a password field is followed further, even if it is a word', () => {
    const actions = [{ name: "Fill getByLabel('Password')", typedText: 'tulip' }];
    expect(
      redacted([{ name: 'signs in with tulip', actions }, { explanation: 'tulip refused' }]).tests,
    ).toMatchObject([{ name: 'signs in with [redacted]' }, { explanation: '[redacted] refused' }]);
  });
});

describe('a field value that an error outside any test quotes', () => {
  it("leaves the run's identity alone", () => {
    const header = { format: 'junit', id: 'release22', ci: { branch: 'release22' } };
    const run = redacted([{ name: 'ships release22' }], {
      ...header,
      explanation: 'No release22',
      secrets: ['release22'],
    });
    expect(run).toMatchObject({
      ...header,
      explanation: 'No [redacted]',
      tests: [{ name: 'ships [redacted]' }],
    });
    expect(run.secrets).toBeUndefined();
  });
});

describe('a case whose identity holds a secret', () => {
  it.each(['id', 'platform', 'viewport', 'model', 'configuration'])(
    'keeps its key, and a distinct %s',
    (field) => {
      const given = ['first', 'second'].map((value) => ({ id: 'a', [field]: `login[password=${value}]` }));
      const { tests } = redacted(given);
      expect(tests.map(caseKeyOf)).toEqual(given.map(caseKeyOf));
      expect(tests[0][field]).toMatch(/^login\[password=\[redacted\]\]~[\da-f]{8}$/);
      expect(tests[0][field]).not.toBe(tests[1][field]);
      expect(redacted(tests).tests).toEqual(tests);
    },
  );

  it('keeps its key and digest under a rule that comes later', () => {
    const [first] = redacted([{ id: 'acct-7 token=abc' }]).tests;
    const [second] = redacted([first], {}, { patterns: [/acct-\d/g] }).tests;
    expect(second).toMatchObject({ caseKey: first.caseKey, id: first.id.replace('acct-7', '[redacted]') });
  });

  it('stays apart from one that differs only past the cut', () => {
    const { tests } = redacted(['1', '2'].map((end) => ({ id: 'x'.repeat(300) + end })));
    expect(tests.map(({ id }) => id.length)).toEqual([256, 256]);
    expect(tests[0].id).not.toBe(tests[1].id);
  });

  it('stays in its own group', () => {
    const names = ['token=one', 'token=two'];
    const run = redacted(
      names.map((group) => ({ group })),
      { groups: names.map((name) => ({ name })) },
    );
    expect(run.tests.map(({ group }) => group)).toEqual(run.groups.map(({ name }) => name));
    expect(run.groups[0].name).not.toBe(run.groups[1].name);
  });
});

describe('a test that an earlier release stored', () => {
  it('keeps its markers, and loses what that release missed', () => {
    const stored = {
      id: 'case-[redacted]',
      name: '[redacted] works',
      steps: [{ name: 'Cookie: [redacted]' }],
    };
    const [test] = redacted([{ ...stored, explanation: 'Bearer [redacted], pwd=abc' }]).tests;
    expect(test).toEqual({ ...stored, explanation: 'Bearer [redacted], pwd=[redacted]' });
  });
});
