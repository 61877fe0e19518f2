import { readFileSync } from 'node:fs';
import * as z from 'zod';
import type { Environment } from '../config/environment.js';
import type { ServiceJob } from './service.js';

/** A part that is absent, null or odd must not cost the others. */
const part = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodCatch<z.ZodOptional<z.ZodObject<Shape>>> =>
  z.object(shape).optional().catch(undefined);
const name = z.string().min(1).optional().catch(undefined);

const eventSchema = z.object({
  repository: part({ default_branch: name, full_name: name }),
  pull_request: part({ head: part({ ref: name, sha: name }) }),
  issue: part({ number: z.number(), pull_request: z.object({}) }),
  workflow_run: part({
    event: name,
    head_branch: name,
    head_sha: name,
    head_repository: part({ full_name: name }),
  }),
});

type GithubEvent = z.output<typeof eventSchema>;
type GitRef = Pick<ServiceJob, 'branch' | 'commit' | 'isOffBranch'>;

const PROPOSAL_EVENT = /^(pull_request|merge_group)/;

function readEvent(path: string | undefined): GithubEvent {
  try {
    return path === undefined ? {} : eventSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    // A container step may not have the file.
    return {};
  }
}

/** The variables of a `workflow_run` describe the default branch, whatever the workflow before it tested. */
function triggeringRef({ workflow_run: run }: GithubEvent, repository: string | undefined): GitRef {
  if (!run) return { isOffBranch: true };
  const isFork = repository !== undefined && (run.head_repository?.full_name ?? repository) !== repository;
  return {
    branch: run.head_branch,
    commit: run.head_sha,
    isOffBranch: isFork || PROPOSAL_EVENT.test(run.event ?? ''),
  };
}

function gitRefOf(env: Environment, event: GithubEvent): GitRef {
  const [kind = '', ref = '', sha] = ['EVENT_NAME', 'REF', 'SHA'].map((key) => env.get(`GITHUB_${key}`));
  if (kind === 'workflow_run')
    return triggeringRef(event, event.repository?.full_name ?? env.get('GITHUB_REPOSITORY'));
  // A comment on a pull request names neither its branch nor its commit.
  if (event.issue) return { branch: `pull/${event.issue.number}`, isOffBranch: true };
  const head = event.pull_request?.head;
  const requested = env.get('GITHUB_HEAD_REF') ?? head?.ref;
  return {
    branch: requested ?? env.get('GITHUB_REF_NAME') ?? (ref.replace(/^refs\/\w+\//, '') || undefined),
    // For a pull request GITHUB_SHA is a merge commit, and for pull_request_target the base's.
    commit: head?.sha ?? (kind === 'pull_request_target' ? undefined : sha),
    isOffBranch: requested !== undefined || PROPOSAL_EVENT.test(kind) || /^refs\/(pull|tags)\//.test(ref),
  };
}

export function github(env: Environment): ServiceJob {
  const [id, repository] = [env.get('GITHUB_RUN_ID'), env.get('GITHUB_REPOSITORY')];
  const repositoryUrl = repository && `${env.get('GITHUB_SERVER_URL') ?? 'https://github.com'}/${repository}`;
  const attempt = Number(env.get('GITHUB_RUN_ATTEMPT') ?? 1);
  const runUrl = repositoryUrl && id && `${repositoryUrl}/actions/runs/${id}`;
  const event = readEvent(env.get('GITHUB_EVENT_PATH'));
  const revision = gitRefOf(env, event);
  const isScheduled = env.get('GITHUB_EVENT_NAME') === 'schedule';
  return {
    provider: 'github',
    pipelineName: env.get('GITHUB_WORKFLOW'),
    pipelineId: id,
    jobUrl: runUrl && attempt > 1 ? `${runUrl}/attempts/${attempt}` : runUrl,
    repositoryUrl,
    ...revision,
    runId: id,
    attempt,
    defaultBranch: isScheduled ? revision.branch : event.repository?.default_branch,
  };
}
