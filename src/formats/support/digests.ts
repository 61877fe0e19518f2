import { join } from 'node:path';
import { UnreadableError } from '../../model/index.js';
import type { Folder, FolderEntry, ReadContext } from '../format.js';
import type { SourceFile } from './source-file.js';

const MOST_REMEMBERED = 200_000;

interface Memory<T> {
  files: Map<string, { version: string | undefined; digest: T[] | undefined }>;
  weight: number;
}

/** A neighbour that is broken is reported by its own reading. */
export function unlessBroken<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableError || error instanceof RangeError) return otherwise;
    throw error;
  }
}

/** What a format needs to know of the files near the one that it reads. Each is parsed once, until it changes. */
export class Digests<T> {
  private readonly memories = new WeakMap<Folder, Memory<T>>();
  /** A listing lasts for one round of reading. */
  private readonly candidates = new WeakMap<readonly FolderEntry[], string[]>();

  /** `digest` returns `undefined` for a file of another kind. */
  constructor(
    private readonly names: Pick<RegExp, 'test'>,
    private readonly digest: (file: SourceFile, context: ReadContext) => T[] | undefined,
    private readonly weigh: (item: T) => number = () => 1,
  ) {}

  /** Empty for a file that is broken. */
  of(path: string, context: ReadContext): T[] | undefined {
    const { folder } = context;
    let memory = this.memories.get(folder);
    if (!memory || memory.weight > MOST_REMEMBERED)
      this.memories.set(folder, (memory = { files: new Map(), weight: 0 }));
    const version = folder.versionOf(path);
    const known = memory.files.get(path);
    if (known && known.version === version) return known.digest;
    const file = folder.file(path);
    const digest = file && file.size > 0 ? unlessBroken(() => this.digest(file, context), []) : [];
    memory.files.set(path, { version, digest });
    memory.weight += (digest ?? []).reduce((sum, item) => sum + this.weigh(item), 1);
    return digest;
  }

  /** The files of a folder that are, or may yet become, of the kind. */
  filesIn(directory: string, context: ReadContext): string[] {
    const entries = context.folder.list(directory);
    const paths =
      this.candidates.get(entries) ??
      entries
        .filter(({ name, isDirectory }) => !isDirectory && this.names.test(name))
        .map(({ name }) => join(directory, name))
        .filter((path) => this.of(path, context));
    this.candidates.set(entries, paths);
    return paths;
  }
}
