import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, parse, resolve, sep } from 'node:path';
import type { Folder, FolderEntry } from '../format.js';
import { RESULT_NAME } from './names.js';
import { SourceFile, versionOf } from './source-file.js';

/** Enough for a report and the copies beside it to be parsed once between them. */
const CACHE_BYTES = 8 * 1024 * 1024;
const CACHE_FILES = 256;
const CACHE_LISTINGS = 4096;
const CROWD_OF_FILES = 500;

export function isInside(root: string, path: string): boolean {
  return path === root || path.startsWith(root.endsWith(sep) ? root : root + sep);
}

/** The view of a real folder. `root` has no links in it, and none below it are followed. */
export class DiskFolder implements Folder {
  /** Whether a format has listed a folder with hundreds of files, which it may have looked into one by one. */
  isCrowded = false;
  private readonly cache = new Map<string, { file: SourceFile; ctimeMs: number }>();
  private readonly listings = new Map<string, { entries: FolderEntry[]; ctimeMs: number | undefined }>();
  private cachedBytes = 0;

  constructor(
    readonly root: string,
    private readonly maxFileBytes: number,
    private readonly isIgnored: (path: string) => boolean = () => false,
  ) {}

  file(given: string): SourceFile | undefined {
    const path = resolve(given);
    if (!isInside(this.root, path) || this.isIgnored(path)) return undefined;
    const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
    const isLink = stats?.isSymbolicLink() && RESULT_NAME.test(basename(path));
    if (!stats || !(stats.isFile() || isLink) || !this.isReal(dirname(path))) return undefined;
    if (isLink) {
      const target = attempt(() => realpathSync.native(path));
      const link = target !== undefined && isInside(this.root, target) ? 'inward' : 'outward';
      return new SourceFile(path, 0, stats.mtimeMs, this.maxFileBytes, link);
    }
    const cached = this.cache.get(path);
    if (cached?.ctimeMs === stats.ctimeMs && cached.file.size === stats.size) return cached.file;
    const file = new SourceFile(path, stats.size, stats.mtimeMs, this.maxFileBytes);
    if (this.cachedBytes > CACHE_BYTES || this.cache.size >= CACHE_FILES) this.forgetFiles();
    this.cache.set(path, { file, ctimeMs: stats.ctimeMs });
    this.cachedBytes += stats.size;
    return file;
  }

  versionOf(path: string): string | undefined {
    const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
    return stats && versionOf(stats);
  }

  list(given: string): readonly FolderEntry[] {
    const directory = resolve(given);
    if (!isInside(this.root, directory) || !this.isReal(directory)) return [];
    // Every file of a folder looks for copies among its neighbours, which must not list them each time.
    const ctimeMs = attempt(() => lstatSync(directory).ctimeMs);
    const cached = this.listings.get(directory);
    if (cached && cached.ctimeMs === ctimeMs) return cached.entries;
    const entries = (attempt(() => readdirSync(directory, { withFileTypes: true })) ?? [])
      .filter((entry) => entry.isFile() || entry.isDirectory())
      .filter((entry) => !this.isIgnored(resolve(directory, entry.name)))
      .map((entry) => ({ name: entry.name, isDirectory: entry.isDirectory() }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    this.isCrowded ||= entries.filter(({ isDirectory }) => !isDirectory).length >= CROWD_OF_FILES;
    if (this.listings.size >= CACHE_LISTINGS) this.listings.clear();
    this.listings.set(directory, { entries, ctimeMs });
    return entries;
  }

  /** Lets go of one file's content. What is kept for long costs the collector more than a second parse. */
  release(file: SourceFile): void {
    if (this.cache.delete(file.path)) this.cachedBytes -= file.size;
    file.forget();
  }

  /** Lets go of all cached content. */
  forget(): void {
    this.forgetFiles();
    this.listings.clear();
  }

  private forgetFiles(): void {
    this.cache.clear();
    this.cachedBytes = 0;
  }

  private isReal(directory: string): boolean {
    return attempt(() => realpathSync.native(directory)) === directory;
  }
}

/** A view of these real paths and no others, on the drive that holds `near`. */
export function viewOf(paths: readonly string[], near: string, maxFileBytes: number): DiskFolder {
  const isOther = (path: string): boolean =>
    !paths.some((named) => isInside(named, path) || isInside(path, named));
  return new DiskFolder(parse(near).root, maxFileBytes, isOther);
}

/** The watcher reports folders that cannot be read; to a format they are simply absent. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
