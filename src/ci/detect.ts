import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { Environment } from '../config/environment.js';
import { isHttpUrl } from '../config/values.js';
import { type Ci, isDefaultBranch } from '../model/index.js';

/** What a CI system says of the job that it is running. */
export interface CiJob {
  ci: Ci;
  /** Shared by the jobs of one pipeline, and by no other pipeline. */
  runId?: string;
  /** From 2 for a pipeline that is run again under the same id. */
  attempt?: number;
  /** Such as `2/3`. */
  shard?: string;
}

interface Detected extends CiJob {
  /** A pull request or a tag, which is off the default branch whatever it is called. */
  isOffBranch: boolean;
  defaultBranch?: string;
}

/** A clone URL may hold a token. */
function webUrlOf(url: string | undefined): string | undefined {
  if (url === undefined || !isHttpUrl(url)) return undefined;
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\.git$/, '');
}

const githubEventSchema = z.object({ repository: z.object({ default_branch: z.string().min(1) }) });

/** GitHub has no variable for it, but names it in the event's payload. */
function defaultBranchIn(eventPath: string | undefined): string | undefined {
  if (eventPath === undefined) return undefined;
  try {
    return githubEventSchema.parse(JSON.parse(readFileSync(eventPath, 'utf8'))).repository.default_branch;
  } catch {
    // A container step may not have the file.
    return undefined;
  }
}

function github(env: Environment): Detected {
  const [id, repository, ref] = ['RUN_ID', 'REPOSITORY', 'REF'].map((name) => env.get(`GITHUB_${name}`));
  const repositoryUrl = repository && `${env.get('GITHUB_SERVER_URL') ?? 'https://github.com'}/${repository}`;
  const attempt = Number(env.get('GITHUB_RUN_ATTEMPT') ?? 1);
  const runUrl = repositoryUrl && id && `${repositoryUrl}/actions/runs/${id}`;
  const branch = env.get('GITHUB_HEAD_REF', 'GITHUB_REF_NAME') ?? ref?.replace(/^refs\/\w+\//, '');
  const isScheduled = env.get('GITHUB_EVENT_NAME') === 'schedule';
  return {
    ci: {
      provider: 'github',
      pipelineName: env.get('GITHUB_WORKFLOW'),
      pipelineId: id,
      jobUrl: runUrl && attempt > 1 ? `${runUrl}/attempts/${attempt}` : runUrl,
      repositoryUrl,
      branch,
      commit: env.get('GITHUB_SHA'),
    },
    runId: id,
    attempt,
    isOffBranch: env.get('GITHUB_HEAD_REF') !== undefined || /^refs\/(pull|tags)\//.test(ref ?? ''),
    defaultBranch: isScheduled ? branch : defaultBranchIn(env.get('GITHUB_EVENT_PATH')),
  };
}

function gitlab(env: Environment): Detected {
  const [index, total] = [env.get('CI_NODE_INDEX'), env.get('CI_NODE_TOTAL')];
  const requested = env.get(
    'CI_MERGE_REQUEST_SOURCE_BRANCH_NAME',
    'CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME',
  );
  return {
    ci: {
      provider: 'gitlab',
      pipelineName: env.get('CI_PIPELINE_NAME', 'CI_PROJECT_PATH'),
      pipelineId: env.get('CI_PIPELINE_ID'),
      jobUrl: env.get('CI_JOB_URL'),
      repositoryUrl: webUrlOf(env.get('CI_PROJECT_URL')),
      branch: requested ?? env.get('CI_COMMIT_BRANCH', 'CI_COMMIT_REF_NAME'),
      commit: env.get('CI_COMMIT_SHA'),
    },
    runId: env.get('CI_PIPELINE_ID'),
    shard: index && total && `${index}/${total}`,
    isOffBranch: (requested ?? env.get('CI_MERGE_REQUEST_IID', 'CI_COMMIT_TAG')) !== undefined,
    defaultBranch: env.get('CI_DEFAULT_BRANCH'),
  };
}

function jenkins(env: Environment): Detected {
  const [job, build] = [env.get('JOB_NAME'), env.get('BUILD_NUMBER', 'BUILD_ID')];
  // The first two are set in multibranch projects only. The Git plugin's name starts with the remote's.
  const branch =
    env.get('CHANGE_BRANCH', 'BRANCH_NAME') ??
    env.get('GIT_BRANCH')?.replace(/^(refs\/heads\/|(refs\/remotes\/)?origin\/)/, '');
  return {
    ci: {
      provider: 'jenkins',
      pipelineName: job,
      pipelineId: build,
      jobUrl: env.get('BUILD_URL'),
      repositoryUrl: webUrlOf(env.get('GIT_URL')),
      branch,
      commit: env.get('GIT_COMMIT'),
    },
    // Every job numbers its builds from 1.
    runId: job && build ? `${job}-${build}` : (env.get('BUILD_TAG') ?? build),
    isOffBranch: env.get('CHANGE_ID', 'TAG_NAME') !== undefined,
    defaultBranch: env.get('BRANCH_IS_PRIMARY') === 'true' ? branch : undefined,
  };
}

const SYSTEMS = [
  { markers: ['GITHUB_ACTIONS'], read: github },
  { markers: ['GITLAB_CI'], read: gitlab },
  { markers: ['JENKINS_URL', 'JENKINS_HOME'], read: jenkins },
];

/** `defaultBranch` is the user's word, which beats the CI system's. */
export function detectCi(env: Environment, defaultBranch?: string): CiJob | undefined {
  const detected = SYSTEMS.find(({ markers }) => (env.get(...markers) ?? 'false') !== 'false')?.read(env);
  if (!detected) return undefined;
  const { ci, runId, attempt, shard, isOffBranch } = detected;
  if (isOffBranch) ci.onDefaultBranch = false;
  else if (ci.branch !== undefined)
    ci.onDefaultBranch = isDefaultBranch(ci.branch, defaultBranch ?? detected.defaultBranch);
  return { ci, runId, attempt, shard };
}
