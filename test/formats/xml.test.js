import { describe, expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempDir, writeTree } from '../support/files.js';
import { junitCase, junitReport, junitSuite } from '../support/junit.js';
import { readFiles } from '../support/read.js';
import { trial } from '../support/trials.js';

const CHUNK = 64 * 1024;
const LOG_LINE = '{"level":"info","tags":["a","b"],"page":"<p>café – 1</p>","query":"a=1&b=2"}\n';
const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
const logOf = (bytes, line = LOG_LINE) => line.repeat(bytes / Buffer.byteLength(line));
const output = (text) => `<system-out>${text}</system-out>`;
const read = (content) => readFiles({ 'results.xml': content }, { raw: true });

describe('a file that is read in pieces', () => {
  const name = 'é😀 &#55357;&#56832;&#27;[31m&amp;\x1b[0mend';

  it.each([
    ['UTF-8', (text) => Buffer.from(text), 1],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le'), 2],
  ])('is the same wherever %s is cut', (_, encode, width) => {
    for (let shift = 0; shift < 90; shift++) {
      const padding = `<!--${'x'.repeat(CHUNK / width - 170 + shift)}-->`;
      const { runs } = read(encode(junitSuite([padding, junitCase(name, { classname: undefined })])));
      expect(runs[0].tests[0].name).toBe('é😀 😀&end');
    }
  });

  it('is read as Windows-1252 where its first such byte comes late', () => {
    const text = junitSuite([output(logOf(3 * CHUNK, 'plain\n')), junitCase('caf\xe9 \x96 1')]);
    expect(read(Buffer.from(text, 'latin1')).runs[0].tests[0].name).toBe('shop.CartTest › café – 1');
  });

  it('keeps the opening of long output, and the attachments anywhere in it', () => {
    const log = escaped(logOf(3 * CHUNK));
    const body = output(`first\n${log}[[ATTACHMENT|a.png]]\n${log}[[ATTACHMENT|b.webm]]`);
    const [test] = read(junitSuite(junitCase('a', {}, body))).runs[0].tests;
    expect(test.artifacts.map(({ kind }) => kind)).toEqual(['screenshot', 'video']);
    expect(test.stdout.slice(0, 4096)).toBe(`first\n${logOf(CHUNK)}`.slice(0, 4096));
    expect(test.stdout.length).toBeLessThanOrEqual(8192);
  });

  it('keeps the end of a long failure', () => {
    const failure = `<failure>${logOf(3 * CHUNK, 'source\n')}E   assert 0</failure>`;
    expect(read(junitSuite(junitCase('a', {}, failure))).runs[0].tests[0].explanation).toBe('E   assert 0');
  });

  it('points at a bare ampersand, however much follows it', () => {
    const { problems } = read(`<testsuite>\n${output(`a & b\n${logOf(3 * CHUNK, 'plain\n')}`)}</testsuite>`);
    expect(problems).toMatchObject([{ reason: 'malformed', message: 'not valid XML at line 2, column 15' }]);
  });
});

trial.each([
  ['one escaped log', 1, () => escaped(LOG_LINE)],
  ['one log as CDATA', 1, () => LOG_LINE, (log) => `<![CDATA[${log}]]>`],
  ['one log of a single line', 1, () => escaped(LOG_LINE.trim())],
  ['a log for each test', 3000, () => escaped(LOG_LINE)],
])('reads 18 MB in %s with a heap of 64 MiB', async (_, count, line, wrap = (log) => log) => {
  const body = output(wrap(logOf(18e6 / count, line())));
  const cases = Array.from({ length: count }, (_, at) => junitCase(`a long enough name ${at}`, {}, body));
  const dir = writeTree(tempDir(), {
    'junit.xml': junitReport(junitSuite([...cases, junitCase('last', {}, '<failure/>')])),
  });
  const env = { NODE_OPTIONS: '--max-old-space-size=64' };
  const { code, stdout, stderr } = await runCli(['inspect', dir], { env });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain(`Tests: ${count + 1} (${count} passed, 1 failed)`);
});
