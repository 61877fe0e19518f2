import { join } from 'node:path';
import { type Run, UnreadableError } from '../../model/index.js';
import type { Folder, FolderEntry, Format, ReadContext } from '../format.js';
import { filesNear } from './nearby.js';
import type { SourceFile } from './source-file.js';

const MOST_REMEMBERED = 200_000;

interface Remembered<Summary> {
  version: string | undefined;
  summaries: Summary[];
  /** It was read whole, and is some other kind of file. */
  isUnrelated: boolean;
}

interface Search<Summary> {
  extensions: readonly string[];
  readReport: Format['read'];
  summarise: (run: Run, file: SourceFile) => Summary;
}

/** Builds a search for the reports of one format that lie near a file, up to `levels` folders above it. */
export function reportFinder<Summary>({
  extensions,
  readReport,
  summarise,
}: Search<Summary>): (file: SourceFile, levels: number, context: ReadContext) => Generator<Summary> {
  // Without this, each of hundreds of files in a folder would have all the others parsed again.
  const memories = new WeakMap<Folder, { files: Map<string, Remembered<Summary>>; weight: number }>();

  // Nor may each of them look again at thousands of unrelated files. A listing lasts for one round of reading.
  const candidates = new WeakMap<readonly FolderEntry[], string[]>();

  function recall(path: string, context: ReadContext): Remembered<Summary> {
    let memory = memories.get(context.folder);
    if (!memory || memory.weight > MOST_REMEMBERED) {
      memories.set(context.folder, (memory = { files: new Map(), weight: 0 }));
    }
    const known = memory.files.get(path);
    const version = context.folder.versionOf(path);
    if (known && known.version === version) return known;
    const remembered: Remembered<Summary> = { version, summaries: [], isUnrelated: false };
    const file = context.folder.file(path);
    if (!file) return remembered;
    try {
      const runs = readReport(file, context)?.runs ?? [];
      remembered.summaries = runs.map((run) => summarise(run, file));
      remembered.isUnrelated = runs.length === 0 && file.syntax() !== 'empty';
      for (const { tests } of runs) memory.weight += tests.length;
    } catch (error) {
      // That file's own reading reports it.
      if (!(error instanceof UnreadableError || error instanceof RangeError)) throw error;
    }
    memory.files.set(path, remembered);
    memory.weight++;
    return remembered;
  }

  function candidatesIn(directory: string, context: ReadContext): string[] {
    const entries = context.folder.list(directory);
    const paths =
      candidates.get(entries) ??
      entries
        .filter(
          ({ name, isDirectory }) =>
            !isDirectory && extensions.some((end) => name.toLowerCase().endsWith(end)),
        )
        .map(({ name }) => join(directory, name))
        .filter((path) => !recall(path, context).isUnrelated);
    candidates.set(entries, paths);
    return paths;
  }

  return function* (file, levels, context) {
    const filesIn = (directory: string): string[] => candidatesIn(directory, context);
    for (const path of filesNear(file.path, filesIn, levels, context.folder))
      yield* recall(path, context).summaries;
  };
}
