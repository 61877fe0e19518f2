import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { detectCi } from '../../src/ci/detect.js';
import { Environment } from '../../src/config/environment.js';
import { runCommand } from '../support/command.js';
import { tempDir, writeTree } from '../support/files.js';
import { playwrightReport, spec } from '../support/playwright.js';
import { readFiles } from '../support/read.js';
import { startReceiver } from '../support/receiver.js';
import { startService } from '../support/service.js';

const variables = (text) => Object.fromEntries(text.split(' ').map((pair) => pair.split('=')));
const detect = (env, stated) => detectCi(new Environment(env), stated);
const revisionOf = ({ ci }) => [ci.branch, ci.commit, ci.onDefaultBranch];

const BUILDKITE =
  'BUILDKITE=true BUILDKITE_COMMIT=head BUILDKITE_PIPELINE_SLUG=shop BUILDKITE_BUILD_NUMBER=8';
const CIRCLE = 'CIRCLECI=true CIRCLE_SHA1=head CIRCLE_WORKFLOW_ID=w1';
const AZURE = 'TF_BUILD=True BUILD_BUILDID=31 BUILD_SOURCEVERSION=built';
const FORK = `${BUILDKITE} BUILDKITE_BRANCH=main BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_BASE_BRANCH=main`;

describe('the branch and commit of a job', () => {
  it.each([
    [
      `${BUILDKITE} BUILDKITE_BRANCH=dev BUILDKITE_PULL_REQUEST=false BUILDKITE_PIPELINE_DEFAULT_BRANCH=dev`,
      'dev',
      'head',
      true,
    ],
    [FORK, 'main', 'head', false],
    [`${CIRCLE} CIRCLE_BRANCH=main`, 'main', 'head', true],
    [`${CIRCLE} CIRCLE_BRANCH=fix CIRCLE_PULL_REQUEST=https://git.test/pull/7`, 'fix', 'head', false],
    [`${CIRCLE} CIRCLE_TAG=v1`, 'v1', 'head', false],
    [`${AZURE} BUILD_SOURCEBRANCH=refs/heads/main`, 'main', 'built', true],
    [`${AZURE} BUILD_SOURCEBRANCH=refs/tags/main`, 'main', 'built', false],
    [
      `${AZURE} BUILD_SOURCEBRANCH=refs/pull/7/merge SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/a/b SYSTEM_PULLREQUEST_SOURCECOMMITID=head`,
      'a/b',
      'head',
      false,
    ],
    [
      'BITBUCKET_BUILD_NUMBER=3 BITBUCKET_BRANCH=main BITBUCKET_COMMIT=head BITBUCKET_PR_ID=7',
      'main',
      'head',
      false,
    ],
    [
      'TRAVIS=true TRAVIS_BRANCH=main TRAVIS_PULL_REQUEST=7 TRAVIS_PULL_REQUEST_BRANCH=fix TRAVIS_COMMIT=merge TRAVIS_PULL_REQUEST_SHA=head',
      'fix',
      'head',
      false,
    ],
    [
      'TRAVIS=true TRAVIS_BRANCH=main TRAVIS_PULL_REQUEST=false TRAVIS_TAG= TRAVIS_COMMIT=head',
      'main',
      'head',
      true,
    ],
    [
      'CODEBUILD_BUILD_ID=a:1 CODEBUILD_WEBHOOK_TRIGGER=pr/7 CODEBUILD_WEBHOOK_HEAD_REF=refs/heads/main CODEBUILD_RESOLVED_SOURCE_VERSION=head',
      'main',
      'head',
      false,
    ],
    [
      'GITLAB_CI=true CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix CI_COMMIT_SHA=merge CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=head',
      'fix',
      'head',
      false,
    ],
    [
      'JENKINS_URL=x ghprbPullId=7 ghprbSourceBranch=main ghprbActualCommit=head GIT_COMMIT=merge',
      'main',
      'head',
      false,
    ],
  ])('with %s', (env, ...expected) => {
    expect(revisionOf(detect(variables(env)))).toEqual(expected);
  });

  const pull = { pull_request: { head: { ref: 'fix', sha: 'head' } } };
  const after = (event, full_name) => ({
    workflow_run: { event, head_branch: 'main', head_sha: 'head', head_repository: { full_name } },
  });
  it.each([
    ['pull_request', pull, 'fix', 'head', false],
    ['pull_request_target', pull, 'fix', 'head', false],
    ['workflow_run', after('pull_request', 'acme/shop'), 'main', 'head', false],
    ['workflow_run', after('push', 'fork/shop'), 'main', 'head', false],
    ['workflow_run', after('push', 'acme/shop'), 'main', 'head', true],
    ['workflow_run', 'not JSON', undefined, undefined, false],
    ['merge_group', {}, 'main', 'own', false],
    ['issue_comment', { issue: { number: 7, pull_request: {} } }, 'pull/7', undefined, false],
    ['issue_comment', { issue: { number: 7 } }, 'main', 'own', true],
  ])("on GitHub's %s with %j", (name, event, ...expected) => {
    const env = {
      ...variables(
        'GITHUB_ACTIONS=true GITHUB_REPOSITORY=acme/shop GITHUB_REF=refs/heads/main GITHUB_SHA=own',
      ),
      GITHUB_EVENT_NAME: name,
      GITHUB_EVENT_PATH: join(writeTree(tempDir(), { event }), 'event'),
    };
    expect(revisionOf(detect(env))).toEqual(expected);
  });

  it("are the user's to state, though a pull request stays one under its own name", () => {
    expect(revisionOf(detect({}, { branch: 'refs/heads/main', commit: 'c1' }))).toEqual(['main', 'c1', true]);
    expect(revisionOf(detect(variables(`${CIRCLE} CIRCLE_BRANCH=main`), { branch: 'fix' }))).toEqual([
      'fix',
      'head',
      false,
    ]);
    expect(revisionOf(detect(variables(FORK), { branch: 'main' }))).toEqual(['main', 'head', false]);
  });

  it.each(['CI=true', 'CIRCLECI=false', 'NETLIFY=true'])('are not made up with only %s', (env) => {
    expect(detect(variables(env))).toBeUndefined();
  });

  it("come from a pull request's Playwright report, whatever its local branch", () => {
    const [head, base] = ['a', 'b'].map((digit) => digit.repeat(40));
    const metadata = {
      ci: { prHref: 'https://github.test/acme/shop/pull/7', commitHash: 'merge' },
      gitCommit: { branch: 'main', subject: `Merge ${head} into ${base}` },
    };
    const { runs } = readFiles({ 'report.json': playwrightReport([spec('a')], { config: { metadata } }) });
    expect(revisionOf(runs[0])).toEqual(['main', head, false]);
  });
});

it.each([
  [`${BUILDKITE} BUILDKITE_PARALLEL_JOB=0 BUILDKITE_PARALLEL_JOB_COUNT=3`, 'shop-8', '1/3'],
  [`${CIRCLE} CIRCLE_NODE_INDEX=1 CIRCLE_NODE_TOTAL=2`, 'w1', '2/2'],
  [`${CIRCLE} CIRCLE_NODE_INDEX=0 CIRCLE_NODE_TOTAL=1`, 'w1', undefined],
  [AZURE, '31', undefined],
])('takes the run id and shard from %s', (env, runId, shard) => {
  expect(detect(variables(env))).toMatchObject({ runId });
  expect(detect(variables(env)).shard).toBe(shard);
});

it.each([
  ['tests', playwrightReport([spec('a')])],
  ['no tests', playwrightReport([], { errors: [{ message: 'Cannot load cart.spec.ts' }] })],
])('counts a run with %s once, though its branch is known better the second time', async (_, report) => {
  const token = { TESTRUN_PUSH_TOKEN: 'push-token-1' };
  const central = await startService({ env: token });
  const args = [
    'push',
    writeTree(tempDir(), { 'report.json': report }),
    '--to',
    central.url,
    '--suite',
    'ci',
  ];
  for (const env of [{}, variables(FORK)])
    expect(await runCommand(args, { env: { ...token, ...env } })).toMatchObject({ code: 0 });
  const runs = (await central.metrics())
    .results()
    .filter(({ name, value }) => name === 'testrun_runs_total' && value > 0);
  expect(runs).toMatchObject([{ labels: { ref_kind: 'default' }, value: 1 }]);
});

describe('export', () => {
  async function exported(env, args = [], files = {}) {
    const receiver = await startReceiver();
    const cwd = writeTree(tempDir(), { 'out/report.json': playwrightReport([spec('a')]), ...files });
    const { stderr } = await runCommand(['export', 'out', ...args], {
      cwd,
      env: { ...receiver.env, ...env },
    });
    return { stderr, ...receiver.spans.find((span) => span.attributes['testrun.kind'] === 'run').attributes };
  }

  it('warns in an unknown CI, until it is told the branch', async () => {
    expect((await exported({ CI: 'true' })).stderr).toMatch(/unknown.*default branch.*--branch/);
    expect(await exported({ CI: 'true' }, ['--branch', 'fix', '--commit', 'c1'])).toMatchObject({
      stderr: '',
      'testrun.ref_kind': 'other',
      'vcs.ref.head.name': 'fix',
      'vcs.ref.head.revision': 'c1',
    });
  });

  it("takes the folder's default branch where CI names none", async () => {
    const files = { 'c.yaml': { watch: [{ path: 'out', default_branch: 'dev' }] } };
    const run = await exported(variables(`${CIRCLE} CIRCLE_BRANCH=dev`), ['--config', 'c.yaml'], files);
    expect(run['testrun.ref_kind']).toBe('default');
  });
});
