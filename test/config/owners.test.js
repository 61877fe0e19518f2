import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/file.js';
import { parseCodeowners } from '../../src/config/owners/codeowners.js';
import { ownerFinderOf } from '../../src/config/owners/index.js';
import { resolveSettings } from '../../src/config/settings.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { playwrightReport, spec } from '../support/playwright.js';
import { startService } from '../support/service.js';

const GITHUB = String.raw`# Everything else
*            @all
*.py         @python @second # @not-this
/build/logs/ @logs
docs/*       docs@acme.test
apps/        @acme/apps
/apps/free
**/db        @db
/my\ tests/  @spaced
/web/[id]/(shop)/ @routes
`;
const GITLAB = `* @all
[Tests][2] @qa
e2e/cart/
/e2e/pay/ @pay
!/e2e/pay/old.ts
^[Optional docs] @docs
*.md
`;

describe('CODEOWNERS', () => {
  it.each([
    ['a/.hidden/b.ts', '@all'],
    ['a/b.py', '@python'],
    ['build/logs/a/b.py', '@logs'],
    ['x/build/logs/b.ts', '@all'],
    ['docs/a.ts', 'docs@acme.test'],
    ['docs/deep/a.ts', '@all'],
    ['x/docs/a.ts', '@all'],
    ['x/apps/a.ts', '@acme/apps'],
    ['apps', '@all'],
    ['apps/free/a.ts', undefined],
    ['x/db/y/a.ts', '@db'],
    ['my tests/a.ts', '@spaced'],
    ['web/[id]/(shop)/a.ts', '@routes'],
    ['web/i/shop/a.ts', '@all'],
  ])("by GitHub's rules gives %s to %s", (path, owner) => {
    expect(parseCodeowners(GITHUB).ownerOf(path)).toBe(owner);
  });

  it.each([
    ['web/e2e/cart/a.ts', '@qa'],
    ['e2e/pay/a.ts', '@pay'],
    ['e2e/pay/old.ts', '@all'],
    ['e2e/pay/a.md', '@docs'],
  ])("by GitLab's rules gives %s to %s", (path, owner) => {
    expect(parseCodeowners(GITLAB.replaceAll('\n', '\r\n')).ownerOf(path)).toBe(owner);
  });
});

function checkout() {
  const files = [
    'web/e2e/cart.spec.ts',
    'web/e2e/same.spec.ts',
    'api/same.spec.ts',
    'api/tests/test_tax.py',
    'jvm/src/com/acme/CartTest.java',
  ];
  const root = writeTree(tempDir(), {
    '.github/CODEOWNERS': '/web/ @acme/web\n/api/ @acme/api\n/jvm/ @acme/jvm\n',
    ...Object.fromEntries(files.map((file) => [file, ''])),
  });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
  ])
    execFileSync('git', args, { cwd: root });
  return root;
}

describe("a test's file in a checkout", () => {
  it.each([
    ['a', 'cart.spec.ts', '', '@acme/web'],
    ['a', 'D:\\api\\shop\\web\\e2e\\cart.spec.ts', '', '@acme/web'],
    ['a', 'same.spec.ts', '', undefined],
    ['a', 'same.spec.ts', 'web', '@acme/web'],
    ['cart.spec.ts › adds', undefined, '', '@acme/web'],
    ['tests.test_tax.TestRates › test_eu', undefined, '', '@acme/api'],
    ['com.acme.CartTest$Empty › adds', undefined, '', '@acme/jvm'],
    ['org.other.CartTest › adds', undefined, '', undefined],
  ])('for %j in %j, from %j, belongs to %s', (name, file, folder, owner) => {
    const ownerOf = ownerFinderOf({ rules: [] }, join(checkout(), folder));
    expect(ownerOf({ id: 'a', name, attributes: { 'code.file.path': file } }, {}, 'shop')).toBe(owner);
  });

  it('is not looked up where the config says so', () => {
    expect(ownerFinderOf({ rules: [], codeowners: false }, checkout())).toBeUndefined();
  });
});

describe('owners', () => {
  const TOKEN = { TESTRUN_PUSH_TOKEN: 'push-token-1' };
  const own = { annotations: [{ type: 'owner', description: 'qa@acme.test' }] };
  const report = playwrightReport(
    [spec('pays', 'expected', undefined, own), spec('pays later'), spec('adds')],
    {
      config: { rootDir: '/ci/shop/web/e2e' },
    },
  );
  const ownersIn = (service) =>
    service
      .spans()
      .filter(({ attributes }) => attributes['testrun.kind'] === 'test')
      .map(({ attributes }) => attributes['testrun.test.owner']);

  it('of watched tests are their own, then the last rule, then CODEOWNERS, and a change counts nothing again', async () => {
    const home = writeTree(tempDir(), { CODEOWNERS: '* @all\n/web/e2e/ @acme/web\n' });
    const rules = [
      { test: '*pays*', owner: 'first' },
      { test: '*pays*', file: 'e2e/*.spec.ts', owner: 'payments' },
      { suite: 'other', owner: 'nobody' },
    ];
    const config = { owners: { codeowners: 'CODEOWNERS', rules } };
    const service = await startService({ home, config, files: { 'report.json': report } });
    expect(ownersIn(service)).toEqual(['qa@acme.test', 'payments', '@acme/web']);
    const before = (await service.metrics()).results();
    const changed = await service.restart({
      config: { owners: { rules: [{ suite: 'shop', owner: 'new' }] } },
    });
    await changed.land({ 'copy.json': report });
    const counters = (samples) => samples.filter(({ name }) => name.endsWith('_total'));
    expect(counters((await changed.metrics()).results())).toEqual(counters(before));
  });

  it.each([
    ["the runner's checkout", checkout, '@acme/web'],
    ["the exporter's rules", tempDir, 'central'],
  ])('of pushed tests come from %s', async (_, folder, owner) => {
    const central = await startService({
      env: TOKEN,
      config: { owners: { rules: [{ suite: 'ci', owner: 'central' }] } },
    });
    const cwd = writeTree(folder(), { 'out/report.json': report });
    await runCommand(['push', 'out', '--to', central.url, '--suite', 'ci'], { cwd, env: TOKEN });
    expect(ownersIn(central)).toEqual(['qa@acme.test', owner, owner]);
  });

  it('that are wrongly set are refused', () => {
    expect(() => parseConfig('owners:\n  rules:\n    - owner: web\n', 'c.yaml')).toThrow(
      'c.yaml, line 3: owners.rules[0]: expected a test, a file or a suite to own',
    );
    const home = writeTree(tempDir(), { 'c.yaml': { owners: { codeowners: 'gone' } } });
    expect(() => resolveSettings({ config: join(home, 'c.yaml') }, {})).toThrow(
      `Cannot read the CODEOWNERS file ${join(home, 'gone')} (ENOENT).`,
    );
  });
});
