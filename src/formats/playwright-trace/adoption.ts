import { join } from 'node:path';
import { type Attempt, type Run, type Test, UnreadableError } from '../../model/index.js';
import type { Folder, Format } from '../format.js';
import { pathSegments } from '../support/names.js';
import { upFrom } from '../support/nearby.js';
import {
  attemptsOf,
  isDuring,
  isSameTitle,
  periodOfAttempt,
  periodOfRun,
  titleOf,
} from '../support/outline.js';
import type { SourceFile } from '../support/source-file.js';
import { someOf } from '../support/values.js';
import { readTrace, type Trace } from './trace.js';

const LEVELS_ABOVE = 2;
const LONGEST_TAIL = 5;
/** An attempt goes on for a moment after the last call in its trace. */
const MOST_UNTRACED_MS = 500;

/** Reports give paths as they were where the tests ran, so a moved file is found by the end of its path. */
function locate(path: string, report: SourceFile, folder: Folder): SourceFile | undefined {
  const inPlace = folder.file(path);
  if (inPlace) return inPlace;
  const segments = pathSegments(path);
  for (const base of upFrom(report.directory, LEVELS_ABOVE, folder)) {
    for (let length = Math.min(LONGEST_TAIL, segments.length); length >= 2; length--) {
      const moved = folder.file(join(base, ...segments.slice(-length)));
      if (moved) return moved;
    }
  }
  return undefined;
}

function traceIn(file: SourceFile): Trace | undefined {
  try {
    return readTrace(file);
  } catch (error) {
    // It is left unclaimed, so its own reading reports it.
    if (error instanceof UnreadableError) return undefined;
    throw error;
  }
}

function adopt(trace: Trace, attempt: Attempt, test: Test): void {
  attempt.steps = trace.steps;
  attempt.actions = trace.actions;
  attempt.events = trace.events;
  attempt.links = trace.links;
  test.secrets = someOf([...(test.secrets ?? []), ...trace.secrets]);
  if (attempt.startTime !== undefined && !attempt.timeEstimated) return;
  // JUnit's time for a test may be that of all its attempts, of which the trace shows the last.
  const untracedMs = (attempt.durationMs ?? 0) - trace.durationMs;
  attempt.timeEstimated = untracedMs > MOST_UNTRACED_MS || undefined;
  attempt.startTime = trace.startTime - (attempt.timeEstimated ? untracedMs : 0);
}

/**
 * Points a run's attachments at where they now lie, and makes each attempt's trace its detail. Returns the
 * traces that the run accounts for, and whether it refers to any that could not be used.
 */
function attachTraces(
  run: Run,
  report: SourceFile,
  folder: Folder,
): { claims: string[]; lacksSome: boolean } {
  const result = { claims: [] as string[], lacksSome: false };
  const runPeriod = periodOfRun(run);
  for (const test of run.tests) {
    for (const attempt of attemptsOf(test)) {
      const period = periodOfAttempt(attempt, runPeriod);
      let detail: Trace | undefined;
      for (const artifact of attempt.artifacts ?? []) {
        const file = artifact.path === undefined ? undefined : locate(artifact.path, report, folder);
        if (file) artifact.path = file.path;
        if (artifact.kind !== 'trace') continue;
        const trace = file && traceIn(file);
        const isOwn =
          trace &&
          isDuring(trace.startTime, period) &&
          (trace.line === undefined || isSameTitle(titleOf(trace.title ?? ''), titleOf(test.name)));
        if (!isOwn) result.lacksSome = true;
        else {
          if (trace.faults.length === 0) result.claims.push(file.path);
          if (trace.isRunner || !detail?.isRunner) detail = trace;
        }
      }
      if (detail) adopt(detail, attempt, test);
    }
  }
  return result;
}

/** Extends the reading of a report with the traces that it refers to. */
export function withTraces(readReport: Format['read']): Format['read'] {
  return (file, context) => {
    const reading = readReport(file, context);
    if (!reading?.runs[0]) return reading;
    const { claims, lacksSome } = attachTraces(reading.runs[0], file, context.folder);
    // Traces that are being copied in with the report get a moment to arrive.
    return { ...reading, claims, holdUntil: reading.holdUntil ?? (lacksSome ? 0 : undefined) };
  };
}
