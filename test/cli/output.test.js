import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startCli, startExporter } from '../support/cli.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { startReceiver } from '../support/receiver.js';
import { describeTrial, trial } from '../support/trials.js';

const ODD = 'a\u001b[2J\u0007\u009b\u0085\u202e\r\nb';
const SPELLED = 'a\\u001b[2J\\u0007\\u009b\\u0085\\u202e\\u000d\\u000ab';
const UNPRINTABLE = /(?!\n)[\p{Cc}\u202e]/u;
const BROKEN = '{"testrun": 1, "tests": [';

const documentOf = (names) => ({ testrun: 1, tests: names.map((name) => ({ name, outcome: 'failed' })) });
const oddProject = () =>
  writeTree(tempDir(), { 'shop/good.json': documentOf([ODD]), [`shop/${ODD}.json`]: BROKEN });

describe('control characters in the names of files and tests', () => {
  it.each(['inspect', 'check', 'export'])('are spelled out by %s', async (command) => {
    const { env } = await startReceiver();
    const { code, stdout, stderr } = await runCommand([command, 'shop'], { cwd: oddProject(), env });
    expect(code).toBe(1);
    expect(stdout + stderr).toContain(`${SPELLED}.json`);
    expect(stdout + stderr).not.toMatch(UNPRINTABLE);
  });

  it('are escaped in JSON, which still gives the true path', async () => {
    const cwd = oddProject();
    const { stdout } = await runCommand(['inspect', '--json', 'shop'], { cwd });
    expect(stdout).not.toMatch(UNPRINTABLE);
    expect(JSON.parse(stdout).problems[0].path).toBe(join(cwd, 'shop', `${ODD}.json`));
  });

  trial.each(['pretty', 'json'])('stay out of the %s log', async (format) => {
    const cwd = writeTree(tempDir(), { [`${ODD}/.keep`]: '' });
    writeTree(cwd, { 'c.yaml': JSON.stringify({ watch: [{ path: ODD, suite: 'shop' }] }) });
    const exporter = await startExporter(['--config', 'c.yaml'], {
      cwd,
      env: { TESTRUN_LOG_FORMAT: format },
    });
    const { stderr } = await exporter.stop();
    expect(stderr).toContain('a\\u001b[2J\\u0007\\u009b');
    expect(stderr).not.toMatch(UNPRINTABLE);
  });
});

describeTrial('a pipe that its reader has closed', () => {
  const names = Array.from({ length: 3000 }, (_, index) => `a test with a long name, number ${index}`);
  const runUnread = (args, options, streams = ['stdout']) => {
    const { child, exited } = startCli(args, options);
    for (const stream of streams) child[stream].destroy();
    return exited;
  };

  it.each([
    [{}, ['stdout'], 0],
    [{ 'bad.json': BROKEN }, ['stdout'], 1],
    [{ 'bad.json': BROKEN }, ['stdout', 'stderr'], 1],
  ])("leaves inspect's exit code as it would be (%#)", async (more, streams, code) => {
    const folder = writeTree(tempDir(), { 'good.json': documentOf(names), ...more });
    const result = await runUnread(['inspect', folder], {}, streams);
    expect(result.code).toBe(code);
    expect(result.stderr).not.toContain('EPIPE');
  });

  it('does not hide a failed check', async () => {
    expect((await runUnread(['check', 'shop'], { cwd: oddProject() })).code).toBe(1);
  });

  it('fails a backfill', async () => {
    const cwd = writeTree(tempDir(), { 'shop/good.json': documentOf(['pays']) });
    await (await startExporter(['shop', '--state-dir', 's'], { cwd })).stop();
    expect(await runUnread(['backfill', '--state-dir', 's'], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('closed the pipe'),
    });
  });
});
