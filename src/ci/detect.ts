import type { Environment } from '../config/environment.js';
import { type Ci, isDefaultBranch } from '../model/index.js';
import { github } from './github.js';
import { otherService } from './other-services.js';
import { runIdOf, type ServiceJob, webUrlOf } from './service.js';

export interface CiJob extends Pick<ServiceJob, 'runId' | 'attempt' | 'shard'> {
  ci: Ci;
  /** Nothing named the default branch, so `onDefaultBranch` takes it for main or master. */
  guessesDefaultBranch: boolean;
}

/** The user's word, which beats the CI service's. */
export interface StatedRef {
  branch?: string;
  commit?: string;
  defaultBranch?: string;
}

function gitlab(env: Environment): ServiceJob {
  const [index, total] = [env.get('CI_NODE_INDEX'), env.get('CI_NODE_TOTAL')];
  const ofRequest = (name: string): string | undefined =>
    env.get(`CI_MERGE_REQUEST_${name}`, `CI_EXTERNAL_PULL_REQUEST_${name}`);
  const requested = ofRequest('SOURCE_BRANCH_NAME');
  return {
    provider: 'gitlab',
    pipelineName: env.get('CI_PIPELINE_NAME', 'CI_PROJECT_PATH'),
    pipelineId: env.get('CI_PIPELINE_ID'),
    jobUrl: env.get('CI_JOB_URL'),
    repositoryUrl: webUrlOf(env.get('CI_PROJECT_URL')),
    branch: requested ?? env.get('CI_COMMIT_BRANCH', 'CI_COMMIT_REF_NAME'),
    commit: ofRequest('SOURCE_BRANCH_SHA') ?? env.get('CI_COMMIT_SHA'),
    runId: env.get('CI_PIPELINE_ID'),
    shard: index && total && `${index}/${total}`,
    isOffBranch: (requested ?? ofRequest('IID') ?? env.get('CI_COMMIT_TAG')) !== undefined,
    defaultBranch: env.get('CI_DEFAULT_BRANCH'),
  };
}

function jenkins(env: Environment): ServiceJob {
  const [job, build] = [env.get('JOB_NAME'), env.get('BUILD_NUMBER', 'BUILD_ID')];
  // These are set by multibranch projects and by plugins. The Git plugin's name starts with the remote's.
  const branch =
    env.get('CHANGE_BRANCH', 'ghprbSourceBranch', 'gitlabSourceBranch', 'BRANCH_NAME') ??
    env.get('GIT_BRANCH')?.replace(/^(refs\/heads\/|(refs\/remotes\/)?origin\/)/, '');
  return {
    provider: 'jenkins',
    pipelineName: job,
    pipelineId: build,
    jobUrl: env.get('BUILD_URL'),
    repositoryUrl: webUrlOf(env.get('GIT_URL')),
    branch,
    commit: env.get('ghprbActualCommit', 'gitlabMergeRequestLastCommit', 'GIT_COMMIT'),
    runId: runIdOf(job, build) ?? env.get('BUILD_TAG') ?? build,
    isOffBranch: env.get('CHANGE_ID', 'ghprbPullId', 'gitlabMergeRequestId', 'TAG_NAME') !== undefined,
    defaultBranch: env.get('BRANCH_IS_PRIMARY') === 'true' ? branch : undefined,
  };
}

/** For these env-ci gives merge commits, misses kinds of pull request, and has no default branch, attempt or shard. */
const OWN_READERS = [
  { markers: ['GITHUB_ACTIONS'], read: github },
  { markers: ['GITLAB_CI'], read: gitlab },
  { markers: ['JENKINS_URL', 'JENKINS_HOME'], read: jenkins },
];

function isSet(env: Environment, ...names: string[]): boolean {
  return names.some((name) => !/^(false|0)$/i.test(env.get(name) ?? 'false'));
}

/** Whether this looks like a job of any CI service, known or not. */
export function looksLikeCi(env: Environment): boolean {
  return isSet(env, 'CI', 'CONTINUOUS_INTEGRATION', 'BUILD_NUMBER', 'BUILD_ID');
}

/** An empty one comes from a variable that is not set. */
function branchNameOf(ref: string | undefined): string | undefined {
  return ref ? ref.replace(/^refs\/heads\//, '') : undefined;
}

export function detectCi(env: Environment, stated: StatedRef = {}): CiJob | undefined {
  const own = OWN_READERS.find(({ markers }) => isSet(env, ...markers));
  const found = own ? own.read(env) : otherService(env);
  if (!found && (stated.branch ?? stated.commit) === undefined) return undefined;
  const { runId, attempt, shard, isOffBranch, defaultBranch: foundDefault, ...facts } = found ?? {};
  const branch = branchNameOf(stated.branch) ?? facts.branch;
  const ci: Ci = { ...facts, branch, commit: stated.commit ?? facts.commit };
  const defaultBranch = branchNameOf(stated.defaultBranch) ?? foundDefault;
  // A fork's pull request from its own main is still one when --branch repeats that name.
  const isOff = isOffBranch === true && branch === facts.branch;
  if (isOff) ci.onDefaultBranch = false;
  else if (branch !== undefined) ci.onDefaultBranch = isDefaultBranch(branch, defaultBranch);
  return { ci, runId, attempt, shard, guessesDefaultBranch: !isOff && defaultBranch === undefined };
}
