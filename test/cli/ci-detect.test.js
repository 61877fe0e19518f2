import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { detectCi } from '../../src/ci/detect.js';
import { jobOf } from '../../src/cli/job/flags.js';
import { Environment } from '../../src/config/environment.js';
import { DEFAULT_REDACTION } from '../../src/model/redact.js';
import { tempDir, writeTree } from '../support/files.js';

const GITHUB = {
  GITHUB_ACTIONS: 'true',
  GITHUB_SERVER_URL: 'https://github.test',
  GITHUB_REPOSITORY: 'acme/shop',
  GITHUB_WORKFLOW: 'Nightly',
  GITHUB_RUN_ID: '900',
  GITHUB_RUN_ATTEMPT: '1',
  GITHUB_REF: 'refs/heads/main',
  GITHUB_REF_NAME: 'main',
  GITHUB_HEAD_REF: '',
  GITHUB_SHA: 'c0ffee',
};
const GITLAB = {
  GITLAB_CI: 'true',
  CI_PROJECT_PATH: 'acme/shop',
  CI_PROJECT_URL: 'https://gitlab.test/acme/shop',
  CI_PIPELINE_ID: '77',
  CI_JOB_URL: 'https://gitlab.test/acme/shop/-/jobs/5',
  CI_COMMIT_REF_NAME: 'trunk',
  CI_DEFAULT_BRANCH: 'trunk',
  CI_COMMIT_SHA: 'c0ffee',
  CI_NODE_TOTAL: '1',
};
const JENKINS = {
  JENKINS_URL: 'https://jenkins.test/',
  JOB_NAME: 'shop',
  BUILD_NUMBER: '12',
  BUILD_URL: 'https://jenkins.test/job/shop/12/',
  GIT_URL: 'https://bot:hunter22@git.test/acme/shop.git',
  GIT_BRANCH: 'origin/master',
  GIT_COMMIT: 'c0ffee',
};

const detect = (env, defaultBranch) => detectCi(new Environment(env), { defaultBranch });
const job = (flags, env = {}, redaction = DEFAULT_REDACTION) =>
  jobOf({ timeout: '1m', ...flags }, new Environment(env), redaction);

describe('CI detection', () => {
  it.each([
    [
      'github',
      GITHUB,
      '900',
      ['Nightly', '900', 'main'],
      'https://github.test/acme/shop',
      'https://github.test/acme/shop/actions/runs/900',
    ],
    ['gitlab', GITLAB, '77', ['acme/shop', '77', 'trunk'], GITLAB.CI_PROJECT_URL, GITLAB.CI_JOB_URL],
    [
      'jenkins',
      JENKINS,
      'shop-12',
      ['shop', '12', 'master'],
      'https://git.test/acme/shop',
      JENKINS.BUILD_URL,
    ],
  ])(
    'reads a default-branch job on %s',
    (provider, env, runId, [pipelineName, pipelineId, branch], repositoryUrl, jobUrl) => {
      const ci = { provider, pipelineName, pipelineId, branch, repositoryUrl, jobUrl };
      expect(job({}, env)).toMatchObject({
        runId,
        isShared: false,
        ci: { ...ci, commit: 'c0ffee', onDefaultBranch: true },
      });
    },
  );

  it.each([
    [
      "a fork's pull request from main",
      { ...GITHUB, GITHUB_HEAD_REF: 'main', GITHUB_REF_NAME: '7/merge' },
      'main',
      false,
    ],
    ['a tag called main', { ...GITHUB, GITHUB_REF: 'refs/tags/main' }, 'main', false],
    [
      'a scheduled workflow',
      { ...GITHUB, GITHUB_REF_NAME: 'dev', GITHUB_EVENT_NAME: 'schedule' },
      'dev',
      true,
    ],
    ['a merge request', { ...GITLAB, CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: 'trunk' }, 'trunk', false],
    ['main, where trunk is the default', { ...GITLAB, CI_COMMIT_BRANCH: 'main' }, 'main', false],
    [
      'a change request',
      { ...JENKINS, BRANCH_NAME: 'PR-4', CHANGE_ID: '4', CHANGE_BRANCH: 'main' },
      'main',
      false,
    ],
    ['a primary branch', { ...JENKINS, BRANCH_NAME: 'dev', BRANCH_IS_PRIMARY: 'true' }, 'dev', true],
    ['a job with no checkout', { ...JENKINS, GIT_BRANCH: '' }, undefined, undefined],
  ])('places %s', (_, env, branch, onDefaultBranch) => {
    const { ci } = detect(env);
    expect([ci.branch, ci.onDefaultBranch]).toEqual([branch, onDefaultBranch]);
  });

  it("takes GitHub's default branch from the event, unless the user names one", () => {
    const folder = writeTree(tempDir(), { 'event.json': { repository: { default_branch: 'dev' } } });
    const env = { ...GITHUB, GITHUB_EVENT_PATH: join(folder, 'event.json') };
    expect([detect(env).ci.onDefaultBranch, detect(env, 'main').ci.onDefaultBranch]).toEqual([false, true]);
  });

  it('gives a re-run workflow a run id of its own', () => {
    expect(job({}, { ...GITHUB, GITHUB_RUN_ATTEMPT: '2' })).toMatchObject({
      runId: '900.2',
      ci: { pipelineId: '900' },
    });
  });

  it("takes GitLab's shard, and lets flags beat it", () => {
    const env = { ...GITLAB, CI_NODE_INDEX: '2', CI_NODE_TOTAL: '3' };
    expect(job({}, env).shard).toEqual({ name: '2', total: 3 });
    expect(job({ shard: '1/1', runId: 'x' }, env)).toMatchObject({
      runId: 'x',
      shard: { name: '1', total: 1 },
    });
  });

  it.each([
    ['trunk', 'refs/heads/trunk'],
    ['main', ''],
  ])('takes %s for the default branch where that is given as "%s"', (branch, defaultBranch) => {
    expect(job({ branch, defaultBranch }).ci.onDefaultBranch).toBe(true);
  });

  it('redacts what it picks up', () => {
    const env = { ...GITLAB, CI_COMMIT_BRANCH: 'fix/ACCT-7', CI_JOB_URL: 'https://gitlab.test/5?token=a' };
    const { ci } = job({}, env, { ...DEFAULT_REDACTION, patterns: [/ACCT-\d/g] });
    expect(ci).toMatchObject({ branch: 'fix/[redacted]', jobUrl: 'https://gitlab.test/5' });
  });

  it.each([
    [{ shard: '1/3' }, '--shard needs a --run-id'],
    [{ runId: 'x', shard: '4/3' }, 'such as 2/3'],
    [{ runId: '' }, 'must not be empty'],
    [{ label: ['team'] }, 'name=value'],
    [{ label: ['job=x'] }, 'reserved'],
    [{ timeout: 'soon' }, 'with a unit'],
  ])('refuses %j', (flags, message) => {
    expect(() => job(flags)).toThrow(message);
  });
});
