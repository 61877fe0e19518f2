import type { Glance } from './glance.js';

export interface QueuedFile {
  /** Relative to the watched folder. */
  path: string;
  signature: string;
  changedAt: number;
  /** Counts the changes in its folder, so that a reading which began before one does not pass for it. */
  version: number;
  notBefore: number;
  /** Known once it has been sorted among others. */
  glance?: Glance;
  /** Set once it has given way to richer files: when its run began and ended. */
  heldRun?: { start: number; end: number };
}

/** The files of one watched folder that are waiting. One stays here until what was read from it is stored. */
export class FileQueue {
  /** The folder's real path, while it exists. */
  root: string | undefined;
  /** That of the newest change. */
  version = 0;
  private readonly files = new Map<string, QueuedFile>();
  private readonly restUntil = new Map<string, number>();

  get size(): number {
    return this.files.size;
  }

  add(path: string, signature: string, changedAt: number): void {
    const notBefore = this.restUntil.get(path) ?? 0;
    this.files.set(path, { path, signature, changedAt, notBefore, version: ++this.version });
  }

  remove(path: string): void {
    this.files.delete(path);
    this.restUntil.delete(path);
  }

  get(path: string): QueuedFile | undefined {
    return this.files.get(path);
  }

  all(): QueuedFile[] {
    return [...this.files.values()];
  }

  /** False once it has changed again, or has gone. */
  has(file: QueuedFile): boolean {
    return this.files.get(file.path) === file;
  }

  /** Takes out those that have not changed again. */
  finish(files: readonly QueuedFile[]): void {
    for (const file of files) if (this.has(file)) this.remove(file.path);
  }

  putBack(file: QueuedFile, notBefore: number): void {
    this.files.set(file.path, { ...file, notBefore });
  }

  /** Keeps a file's later changes waiting until a time. */
  rest(path: string, until: number): void {
    this.restUntil.set(path, until);
    const changed = this.files.get(path);
    if (changed) changed.notBefore = Math.max(changed.notBefore, until);
  }

  /** When the next file may be read. */
  nextDue(): number {
    let due = Infinity;
    for (const file of this.files.values()) due = Math.min(due, file.notBefore);
    return due;
  }
}
