import { createRequire } from 'node:module';
import type { CiEnv } from 'env-ci';
import type { Environment } from '../config/environment.js';
import { runIdOf, type ServiceJob, webUrlOf } from './service.js';

/** env-ci takes about 12 MB, which `serve` must not pay. Only a Node that cannot require a module loads it up front. */
const preloaded = process.features.require_module ? undefined : await import('env-ci');

function shardFromZero(index: string | undefined, total: string | undefined): string | undefined {
  return index !== undefined && Number(total) > 1 ? `${Number(index) + 1}/${Number(total)}` : undefined;
}

/** What env-ci leaves out, and where it misses a pull request or gives its merge commit. */
const CORRECTIONS: Record<string, ((env: Environment, found: CiEnv) => ServiceJob) | undefined> = {
  appveyor: (env) => ({ commit: env.get('APPVEYOR_PULL_REQUEST_HEAD_COMMIT') }),
  azurePipelines(env) {
    const [server, project, id] = ['SYSTEM_COLLECTIONURI', 'SYSTEM_TEAMPROJECT', 'BUILD_BUILDID'].map(
      (name) => env.get(name),
    );
    return {
      provider: 'azure',
      pipelineName: env.get('BUILD_DEFINITIONNAME'),
      pipelineId: id,
      runId: id,
      jobUrl:
        server && project && id && `${server}${encodeURIComponent(project)}/_build/results?buildId=${id}`,
      repositoryUrl: webUrlOf(env.get('BUILD_REPOSITORY_URI')),
      branch: env
        .get('SYSTEM_PULLREQUEST_SOURCEBRANCH', 'BUILD_SOURCEBRANCH')
        ?.replace(/^refs\/(heads|tags)\//, ''),
      commit: env.get('SYSTEM_PULLREQUEST_SOURCECOMMITID'),
      isOffBranch:
        env.get('BUILD_REASON') === 'PullRequest' ||
        /^refs\/(pull|tags)\//.test(env.get('BUILD_SOURCEBRANCH') ?? ''),
    };
  },
  bamboo: (env) => ({
    branch: env.get('bamboo_repository_pr_sourceBranch'),
    isOffBranch: env.get('bamboo_repository_pr_key') !== undefined,
  }),
  bitbucket: (env) => ({
    repositoryUrl: webUrlOf(env.get('BITBUCKET_GIT_HTTP_ORIGIN')),
    isOffBranch: env.get('BITBUCKET_PR_ID') !== undefined,
  }),
  buddy: (_, { branch }) => ({ branch }),
  buildkite: (env, { build }) => ({
    pipelineName: env.get('BUILDKITE_PIPELINE_SLUG'),
    runId: runIdOf(env.get('BUILDKITE_PIPELINE_SLUG'), build) ?? env.get('BUILDKITE_BUILD_ID'),
    shard: shardFromZero(env.get('BUILDKITE_PARALLEL_JOB'), env.get('BUILDKITE_PARALLEL_JOB_COUNT')),
    repositoryUrl: webUrlOf(env.get('BUILDKITE_REPO')),
    defaultBranch: env.get('BUILDKITE_PIPELINE_DEFAULT_BRANCH'),
  }),
  circleci: (env) => ({
    runId: env.get('CIRCLE_WORKFLOW_ID'),
    shard: shardFromZero(env.get('CIRCLE_NODE_INDEX'), env.get('CIRCLE_NODE_TOTAL')),
    repositoryUrl: webUrlOf(env.get('CIRCLE_REPOSITORY_URL')),
  }),
  cirrus: (env) => ({ defaultBranch: env.get('CIRRUS_DEFAULT_BRANCH') }),
  codebuild: (env) => ({
    branch: env.get('CODEBUILD_WEBHOOK_HEAD_REF')?.replace(/^refs\/\w+\//, ''),
    commit: env.get('CODEBUILD_RESOLVED_SOURCE_VERSION'),
    isOffBranch: /^(pr|tag)\//.test(env.get('CODEBUILD_WEBHOOK_TRIGGER', 'CODEBUILD_SOURCE_VERSION') ?? ''),
  }),
  drone: (env) => ({ defaultBranch: env.get('DRONE_REPO_BRANCH') }),
  semaphore: (env) => ({ runId: env.get('SEMAPHORE_WORKFLOW_ID'), commit: env.get('SEMAPHORE_GIT_PR_SHA') }),
  teamcity: (_, { branch }) => ({ defaultBranch: branch === '<default>' ? branch : undefined }),
  travis: (env) => ({ commit: env.get('TRAVIS_PULL_REQUEST_SHA') }),
  vercel: (env) => ({ isOffBranch: env.get('VERCEL_GIT_PULL_REQUEST_ID') !== undefined }),
  woodpecker: (env) => ({ defaultBranch: env.get('CI_REPO_DEFAULT_BRANCH') }),
};

function askEnvCi(env: Environment): CiEnv | undefined {
  // env-ci takes "false" for yes, and knows Azure by a variable that few pass on to a container.
  const variables = Object.fromEntries(env.entries().filter(([, value]) => !/^false$/i.test(value)));
  if (variables.TF_BUILD !== undefined) variables.BUILD_BUILDURI = variables.TF_BUILD;
  const { default: envCi } =
    preloaded ?? (createRequire(import.meta.url)('env-ci') as typeof import('env-ci'));
  try {
    return envCi({ env: variables });
  } catch {
    // It throws where a service has only some of its variables.
    return undefined;
  }
}

/** env-ci builds these of variables that may be unset. */
function unlessPartlyUnset(text: string | undefined): string | undefined {
  return text?.includes('undefined') ? undefined : text;
}

/** The services that env-ci knows. */
export function otherService(env: Environment): ServiceJob | undefined {
  const found = askEnvCi(env);
  if (found?.service === undefined) return undefined;
  const { service, build, tag, pr, isPr } = found;
  const slug = unlessPartlyUnset(found.slug);
  const corrected = Object.entries(CORRECTIONS[service]?.(env, found) ?? {});
  const job: ServiceJob = {
    provider: service.toLowerCase(),
    pipelineName: slug,
    pipelineId: build,
    runId: runIdOf(slug, build),
    jobUrl: unlessPartlyUnset(found.jobUrl) ?? unlessPartlyUnset(found.buildUrl),
    branch: isPr ? (found.prBranch ?? (pr && `pull/${pr}`)) : (tag ?? found.branch),
    // A Buildkite build that was started by hand may name no commit.
    commit: found.commit === 'HEAD' ? undefined : found.commit,
    ...Object.fromEntries(corrected.filter(([, value]) => value !== undefined)),
  };
  return { ...job, isOffBranch: job.isOffBranch === true || isPr === true || tag !== undefined };
}
