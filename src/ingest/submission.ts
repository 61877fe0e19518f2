import { isAbsolute, relative, sep } from 'node:path';
import { encodePath, isDefaultBranch, nodesOf, placeInTime, type Run } from '../model/index.js';
import { redactRun } from '../model/redact.js';
import { RUN_PLACEHOLDERS } from './path-pattern.js';
import type { Preparation, WatchEntry } from './watch-entry.js';

/** One report, redacted and placed in time, with where it belongs. All that is recorded arrives as this. */
export interface Submission {
  run: Run;
  suite: string;
  labels: Record<string, string>;
  /** The file it was read from, and the folder that its artifact paths are relative to. */
  origin?: { path: string; root: string; writtenAt: number };
  /** Set for a CI job's share of a run, which the job closes itself. `traceId` serves where it has no parent. */
  share?: { key: string; traceId?: string };
  /** When its file last changed, or when it was received. */
  changedAt: number;
  runTimeoutMs?: number;
  testDurationLimitMs?: number;
}

/** Finds a run's owners, redacts it and gives every node a time. `writtenAt` ends a run that has no times of its own. */
export function prepareRun(
  run: Run,
  suite: string,
  { redaction, ownerOf }: Preparation,
  writtenAt: number,
): void {
  if (ownerOf)
    for (const test of [...run.tests, ...(run.pendingTests ?? [])]) test.owner ||= ownerOf(test, run, suite);
  redactRun(run, redaction);
  placeInTime(run, writtenAt);
}

/** Makes artifact paths relative to the watched folder, and links of them where it has a base URL. */
function linkArtifacts(run: Run, root: string, baseUrl: string | undefined): void {
  const base = baseUrl?.replace(/\/?$/, '/');
  const prefix = root + sep;
  for (const { artifacts } of nodesOf(run)) {
    for (const artifact of artifacts ?? []) {
      const { path } = artifact;
      if (path === undefined || !isAbsolute(path)) continue;
      const inside = path.startsWith(prefix) ? path.slice(prefix.length) : relative(root, path);
      if (inside.startsWith(`..${sep}`) || isAbsolute(inside)) continue;
      artifact.path = sep === '/' ? inside : inside.replaceAll(sep, '/');
      if (base !== undefined) artifact.url ??= base + encodePath(artifact.path);
    }
  }
}

function applyPlaceholders(run: Run, values: Record<string, string>, entry: WatchEntry): void {
  const { branch, commit, shard } = values;
  run.runId = values.run ?? run.runId;
  if (shard !== undefined || entry.shards !== undefined) {
    run.shard = { name: shard ?? run.shard?.name, total: entry.shards ?? run.shard?.total };
  }
  if (commit !== undefined) run.ci = { ...run.ci, commit };
  if (branch !== undefined)
    run.ci = { ...run.ci, branch, onDefaultBranch: isDefaultBranch(branch, entry.defaultBranch) };
}

/** The suite and labels that an entry gives a file, and the values of all its path's placeholders. */
export function labelsOfPath(
  entry: WatchEntry,
  relativePath: string,
): Pick<Submission, 'suite' | 'labels'> & { values: Record<string, string> } {
  const values = entry.pathPattern?.match(relativePath) ?? {};
  const labels = { ...entry.labels };
  for (const [name, value] of Object.entries(values)) {
    if (!(RUN_PLACEHOLDERS as readonly string[]).includes(name)) labels[name] = value;
  }
  return { suite: values.suite ?? entry.suite, labels, values };
}

export interface FileOrigin {
  root: string;
  path: string;
  relativePath: string;
  mtimeMs: number;
  /** The same for the newest of all the files that it was read from. */
  writtenAt: number;
  changedAt: number;
}

export function submissionOf(
  run: Run,
  file: FileOrigin,
  entry: WatchEntry,
  preparation: Preparation,
): Submission {
  const { suite, labels, values } = labelsOfPath(entry, file.relativePath);
  applyPlaceholders(run, values, entry);
  if (entry.model !== undefined) {
    for (const usage of run.tests.flatMap((test) => test.usage ?? [])) usage.model ??= entry.model;
  }
  linkArtifacts(run, file.root, entry.artifactBaseUrl);
  prepareRun(run, suite, preparation, file.mtimeMs);
  return {
    run,
    suite,
    labels,
    origin: { path: file.path, root: file.root, writtenAt: file.writtenAt },
    changedAt: file.changedAt,
    runTimeoutMs: entry.runTimeoutMs,
    testDurationLimitMs: entry.testDurationLimitMs,
  };
}
