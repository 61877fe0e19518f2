import type { Settings } from '../../config/settings.js';
import { placeInJob, type Submission } from '../../ingest/index.js';
import { Failure } from '../failure.js';
import { readPaths } from '../one-shot.js';
import type { Job } from './flags.js';
import type { Progress } from './progress.js';

export interface JobResults {
  submissions: Submission[];
  /** Whether every file could be read in full. */
  isIntact: boolean;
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
  for await (const reading of readPaths(paths, settings, { artifactBaseUrl: job.artifactBaseUrl })) {
    for (const { path, reason, message } of reading.problems) {
      progress.note(`Cannot read ${path} (${reason}): ${message}`);
      isIntact = false;
    }
    for (const submission of reading.submissions) submissions.push(submission);
    files = Math.max(files, reading.filesLeft);
    progress.show('Reading files', files - reading.filesLeft, files);
  }
  progress.clear();
  if (submissions.length === 0) throw new Failure(`No results were found in ${paths.join(', ')}.`);
  placeInJob(submissions, job);
  return { submissions, isIntact };
}
