import { resolve, sep } from 'node:path';
import { ownerFinderOf } from '../../config/owners/index.js';
import type { Settings } from '../../config/settings.js';
import { type OwnerFinder, placeInJob, type Submission } from '../../ingest/index.js';
import { Failure } from '../failure.js';
import { readPaths } from '../one-shot.js';
import { problemText } from '../output.js';
import type { Job } from './flags.js';
import type { Progress } from './progress.js';

export interface JobResults {
  submissions: Submission[];
  /** Whether every file could be read in full. */
  isIntact: boolean;
}

/** A folder's `default_branch` is better than a guess. */
function withDefaultBranch(job: Job, paths: readonly string[], settings: Settings): Job {
  const given = paths.map((path) => resolve(settings.workingDirectory, path) + sep);
  const configured = settings.entries.find(
    ({ path, defaultBranch }) =>
      defaultBranch !== undefined && given.some((each) => each.startsWith(path + sep)),
  );
  if (!configured || !job.guessesDefaultBranch || job.ci?.branch === undefined) return job;
  return { ...job, ci: { ...job.ci, onDefaultBranch: job.ci.branch === configured.defaultBranch } };
}

/** A job has a checkout to find owners in, and may rename its results' suite. */
function withOwners(settings: Settings, job: Job): Settings {
  const find = ownerFinderOf(settings.owners, settings.workingDirectory);
  const ownerOf: OwnerFinder | undefined =
    find && ((test, run, suite) => find(test, run, job.suite ?? suite));
  return { ...settings, read: { ...settings.read, ownerOf } };
}

function branchWarning({ ci }: Job, submissions: readonly Submission[]): string {
  const cause = ci?.provider === undefined ? 'This CI service is unknown' : 'This CI job names no branch';
  const isOff = submissions.every(({ run }) => run.ci?.onDefaultBranch === false);
  const effect = isOff
    ? 'are kept off the default branch'
    : 'count as the default branch and feed its alerts';
  return `Warning: ${cause}, so these results ${effect}. Give --branch and --commit.`;
}

/** Reads and redacts a job's results, and reports the files that it cannot read. Throws `Failure` if there are none. */
export async function readJob(
  paths: readonly string[],
  settings: Settings,
  job: Job,
  progress: Progress,
): Promise<JobResults> {
  const submissions: Submission[] = [];
  let isIntact = true;
  let files = 0;
  for await (const reading of readPaths(paths, withOwners(settings, job), {
    artifactBaseUrl: job.artifactBaseUrl,
  })) {
    for (const problem of reading.problems) {
      progress.note(problemText(problem));
      isIntact = false;
    }
    for (const submission of reading.submissions) submissions.push(submission);
    files = Math.max(files, reading.filesLeft);
    progress.show('Reading files', files - reading.filesLeft, files);
  }
  progress.clear();
  if (submissions.length === 0) throw new Failure(`No results were found in ${paths.join(', ')}.`);
  placeInJob(submissions, withDefaultBranch(job, paths, settings));
  if (job.missesBranch) progress.note(branchWarning(job, submissions));
  return { submissions, isIntact };
}
