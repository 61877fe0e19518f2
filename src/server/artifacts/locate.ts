import { constants } from 'node:fs';
import { type FileHandle, open, realpath } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import type { Ledger } from '../../ledger/index.js';
import { rootOfRun } from '../../ledger/queries.js';
import { type Artifact, codeOf, flattenTest, type ResultNode } from '../../model/index.js';
import { type ReferringResult, servedTypeOf } from './kinds.js';
import { presentPathOf } from './moves.js';

export interface OpenArtifact {
  file: FileHandle;
  type: string;
  size: number;
  mtimeMs: number;
}

interface Referrer extends ReferringResult {
  runId: number;
  root: string | null | undefined;
  nodes: ResultNode[];
}

function referrerOf(ledger: Ledger, key: string): Referrer | undefined {
  const record = ledger.tests.byKey(key);
  if (record) {
    const test = ledger.tests.read(record.id);
    const { format } = ledger.runs.byId(record.runId).header;
    return {
      format,
      test,
      runId: record.runId,
      root: record.root,
      nodes: flattenTest(test).map(({ value }) => value),
    };
  }
  const stored = ledger.groups.byKey(key);
  if (stored)
    return {
      format: ledger.runs.byId(stored.runId).header.format,
      runId: stored.runId,
      root: stored.root,
      nodes: [stored.group],
    };
  const run = ledger.runs.byKey(key);
  return (
    run && { format: run.header.format, runId: run.id, root: rootOfRun(ledger, run.id), nodes: [run.header] }
  );
}

/** Opens the file if the result with this key refers to it and it may be served. The caller closes it. */
export async function openArtifact(
  ledger: Ledger,
  key: string,
  path: string,
): Promise<OpenArtifact | undefined> {
  const referrer = referrerOf(ledger, key);
  if (!referrer?.root) return undefined;
  const [folder, moves] = [referrer.root, ledger.moves.ofRun(referrer.runId)];
  const presentOf = (artifact: Artifact): string => presentPathOf(folder, moves, artifact.path ?? '');
  const served = referrer.nodes
    .flatMap(({ artifacts }) => artifacts ?? [])
    .filter((each) => servedTypeOf(each, referrer));
  // A span links to where the file was, and a page to where it is.
  const artifact =
    served.find((each) => each.path === path) ?? served.find((each) => presentOf(each) === path);
  if (!artifact) return undefined;
  let file: FileHandle | undefined;
  try {
    const root = await realpath(folder);
    const real = await realpath(join(root, presentOf(artifact)));
    // Judged again by where it leads, since a link named like a video may lead anywhere.
    const type = servedTypeOf({ ...artifact, path: relative(root, real).replaceAll(sep, '/') }, referrer);
    if (type === undefined || !real.startsWith(join(root, sep))) return undefined;
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = await file.stat();
    if (stats.isFile()) return { file, type, size: stats.size, mtimeMs: stats.mtimeMs };
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
  }
  await file?.close();
  return undefined;
}
