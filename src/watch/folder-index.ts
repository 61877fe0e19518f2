import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';

/** Paths are relative to the root, with `/` between their parts; the root itself is ''. */
export interface IndexListener {
  /** `signature` differs whenever the file may have. */
  changed(path: string, signature: string, mtimeMs: number, ctimeMs: number): void;
  removed(path: string): void;
  /** A folder cannot be listed, or with no code, can be again. */
  blocked(directory: string, code: string | undefined): void;
}

export interface IndexHooks extends IndexListener {
  isIgnored(path: string, isDirectory: boolean): boolean;
  reportsLink(path: string): boolean;
  /** The folder is new, or may be another one under the old name. */
  discovered(directory: string): void;
  vanished(directory: string): void;
}

interface Directory {
  files: Map<string, string> | undefined;
  children: Set<string> | undefined;
  isBlocked: boolean;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function childOf(directory: string, name: string): string {
  return directory === '' ? name : `${directory}/${name}`;
}

export function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}

/**
 * What is known of the files under one folder. Links are not followed: a target inside the folder is found
 * by its own path, and one outside it is not ours to read. Pipes, sockets and devices are passed over too.
 */
export class FolderIndex {
  private readonly directories = new Map<string, Directory>();

  constructor(
    readonly root: string,
    private readonly hooks: IndexHooks,
  ) {}

  /** Compares a folder and all below it with what is known. Yields each folder as it is done. */
  *scan(start: string, recursive = true): Generator<string> {
    const stack = [start];
    for (let directory = stack.pop(); directory !== undefined; directory = stack.pop()) {
      const children = this.list(directory);
      for (const name of children.reverse()) {
        const child = childOf(directory, name);
        if (recursive || !this.directories.has(child)) stack.push(child);
      }
      yield directory;
    }
  }

  /** Lists a known folder again, and scans those of its subfolders that are new. */
  *relist(directory: string): Generator<string> {
    if (this.directories.has(directory)) yield* this.scan(directory, false);
  }

  /** Looks at one path that an event named. */
  *examine(path: string): Generator<string> {
    const directory = parentOf(path);
    const known = this.directories.get(directory);
    if (!known) return;
    const name = path.slice(directory === '' ? 0 : directory.length + 1);
    const stats = this.stat(path, known, directory);
    if (stats && this.isReported(path, stats) && !this.hooks.isIgnored(path, false))
      this.noteFile(known, name, path, stats);
    else if (known.files?.delete(name)) this.hooks.removed(path);
    if (stats?.isDirectory() && !this.hooks.isIgnored(path, true)) {
      (known.children ??= new Set()).add(name);
      // It may be another folder under the old name, which an old watch does not see.
      if (this.directories.has(path)) this.hooks.discovered(path);
      yield* this.scan(path);
    } else if (known.children?.delete(name)) this.drop(path);
  }

  /** Forgets a folder and reports its files as removed. */
  drop(directory: string): void {
    const known = this.directories.get(directory);
    if (!known) return;
    this.directories.delete(directory);
    this.hooks.vanished(directory);
    if (known.isBlocked) this.hooks.blocked(directory, undefined);
    for (const name of known.files?.keys() ?? []) this.hooks.removed(childOf(directory, name));
    for (const name of known.children ?? []) this.drop(childOf(directory, name));
  }

  /** Returns the names of the subfolders. */
  private list(directory: string): string[] {
    let known = this.directories.get(directory);
    if (!known) {
      this.directories.set(directory, (known = { files: undefined, children: undefined, isBlocked: false }));
      this.hooks.discovered(directory);
    }
    let entries: Dirent[];
    try {
      entries = readdirSync(join(this.root, directory), { withFileTypes: true });
    } catch (error) {
      const code = errorCode(error);
      if (code === 'ENOENT' || code === 'ENOTDIR') this.drop(directory);
      else this.block(known, directory, code);
      return [];
    }
    const wasBlocked = known.isBlocked;
    known.isBlocked = false;
    const files = new Set<string>();
    const children = new Set<string>();
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = childOf(directory, entry.name);
      if (this.hooks.isIgnored(path, entry.isDirectory())) continue;
      if (entry.isDirectory()) children.add(entry.name);
      const stats = this.isReported(path, entry) ? this.stat(path, known, directory) : undefined;
      if (!stats || !this.isReported(path, stats)) continue;
      files.add(entry.name);
      this.noteFile(known, entry.name, path, stats);
    }
    this.dropMissing(known, directory, files, children);
    if (wasBlocked && !(known.isBlocked as boolean)) this.hooks.blocked(directory, undefined);
    return [...children];
  }

  private isReported(path: string, entry: Dirent | Stats): boolean {
    return entry.isFile() || (entry.isSymbolicLink() && this.hooks.reportsLink(path));
  }

  private dropMissing(known: Directory, directory: string, files: Set<string>, children: Set<string>): void {
    for (const name of known.files?.keys() ?? []) {
      if (!files.has(name) && known.files?.delete(name)) this.hooks.removed(childOf(directory, name));
    }
    for (const name of known.children ?? []) {
      if (!children.has(name)) this.drop(childOf(directory, name));
    }
    known.children = children.size > 0 ? children : undefined;
  }

  private noteFile(known: Directory, name: string, path: string, stats: Stats): void {
    // The change time also catches a rewrite that keeps size and mtime, and a mended permission.
    const signature = [stats.size, stats.mtimeMs, stats.ctimeMs].join(':');
    if (known.files?.get(name) === signature) return;
    (known.files ??= new Map()).set(name, signature);
    this.hooks.changed(path, signature, stats.mtimeMs, stats.ctimeMs);
  }

  private stat(path: string, known: Directory, directory: string): Stats | undefined {
    try {
      return lstatSync(join(this.root, path), { throwIfNoEntry: false });
    } catch (error) {
      if (errorCode(error) !== 'ENOTDIR') this.block(known, directory, errorCode(error));
      return undefined;
    }
  }

  private block(known: Directory, directory: string, code: string): void {
    known.isBlocked = true;
    this.hooks.blocked(directory, code);
  }
}
