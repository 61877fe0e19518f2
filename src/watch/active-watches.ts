import { basename, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { childOf, errorCode, parentOf } from './folder-index.js';

/** Well under the 8,192 that older kernels allow a user. */
const MAX_WATCHES = 1024;
const OPENED_PER_TURN = 32;

/** Takes the name of the entry that changed, or null where the system does not say. */
export type EntryListener = (name: string | null) => void;

export interface FolderWatch {
  /** Events come from `ready` on. */
  on(event: 'ready' | 'error', listener: (error?: unknown) => void): unknown;
  close(): unknown;
}

export type WatchFunction = (path: string, listener: EntryListener) => FolderWatch;

export interface WatchHooks {
  /** Something happened to this file or folder. */
  changed(path: string): void;
  /** The folder gives events from now on. What landed since it was listed gave none. */
  opened(directory: string): void;
  failed(code: string): void;
}

/** Watches on the folders that were active last. They only cut latency: the sweep finds what they miss. */
export class ActiveWatches {
  /** Least recently active first. A folder has no watch until `openPending`. */
  private readonly watches = new Map<string, FolderWatch | undefined>();

  constructor(
    private readonly root: string,
    private readonly hooks: WatchHooks,
    private readonly watchFunction?: WatchFunction,
  ) {}

  /** Marks a folder as active, with those above it, where the next run will land. */
  touch(directory: string): void {
    for (let path = directory; ; path = parentOf(path)) {
      const watch = this.watches.get(path);
      this.watches.delete(path);
      this.watches.set(path, watch);
      if (path === '') break;
    }
    for (const oldest of this.watches.keys()) {
      if (this.watches.size <= MAX_WATCHES) break;
      this.remove(oldest);
    }
  }

  /** Called after a scan, so that one of thousands of folders opens only the watches that it keeps. */
  async openPending(): Promise<void> {
    // The commands that read a folder once never load chokidar.
    const watchFunction = this.watchFunction ?? (await import('./folder-events.js')).watchFolder;
    let opened = 0;
    for (const directory of [...this.watches.keys()].reverse()) {
      if (!this.watches.has(directory) || this.watches.get(directory)) continue;
      this.open(directory, watchFunction);
      if (++opened % OPENED_PER_TURN === 0) await nextTurn();
    }
  }

  remove(directory: string): void {
    this.watches.get(directory)?.close();
    this.watches.delete(directory);
  }

  close(): void {
    for (const directory of this.watches.keys()) this.remove(directory);
  }

  private open(directory: string, watchFunction: WatchFunction): void {
    const absolute = join(this.root, directory);
    const fail = (error: unknown): void => {
      this.remove(directory);
      const code = errorCode(error);
      if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes(code)) this.hooks.failed(code);
    };
    try {
      const watch = watchFunction(absolute, (name) => {
        // A folder that is deleted or moved reports its own name.
        if (name === null || name === basename(absolute)) this.hooks.changed(directory);
        if (name !== null) this.hooks.changed(childOf(directory, name));
      });
      this.watches.set(directory, watch);
      watch.on('ready', () => this.hooks.opened(directory));
      watch.on('error', fail);
    } catch (error) {
      fail(error);
    }
  }
}
