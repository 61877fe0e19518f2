import { realpathSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ActiveWatches, type WatchFunction, type WatchHooks } from './active-watches.js';
import { errorCode, FolderIndex, type IndexListener, parentOf } from './folder-index.js';

export interface WatchListener extends IndexListener {
  /** The folder's real path, or why there is none. Called at the start and whenever that changes. */
  rootChanged(root: string | undefined, code?: string): void;
  /** The system gives no more file events, so only sweeps find changes. */
  eventsFailed(code: string): void;
}

export interface WatchOptions {
  isIgnored(path: string, isDirectory: boolean): boolean;
  /** Which links are reported as files. None is followed. */
  reportsLink?(path: string): boolean;
  /** Unset, it grows with the time that a sweep takes. */
  sweepIntervalMs?: number;
  watchFunction?: WatchFunction;
}

/** Lets a writer finish a small file, and a folder's files arrive together. */
const EVENT_DELAY_MS = 25;
const SLICE_MS = 10;
const SHORTEST_SWEEP_INTERVAL_MS = 2000;
const LONGEST_SWEEP_INTERVAL_MS = 300_000;
/** Keeps sweeps to half a percent of a core. */
const IDLE_PER_BUSY = 200;
const WATCHED_AT_START = 128;

/** Says which files under a folder are new, changed or gone. File events make it quick; sweeps make it right. */
export class FolderWatcher {
  private index: FolderIndex | undefined;
  private watches: ActiveWatches | undefined;
  /** The root's real path or error code, as last reported. */
  private rootState: string | undefined;
  /** The newest file of each folder, from a scan made before anything was watched. */
  private newest: Map<string, number> | undefined;
  private readonly events = new Set<string>();
  private eventTimer: NodeJS.Timeout | undefined;
  private sweepTimer: NodeJS.Timeout | undefined;
  private busyMs = 0;
  private isFollowing = false;
  private isStopped = false;

  constructor(
    private readonly path: string,
    private readonly options: WatchOptions,
    private readonly listener: WatchListener,
  ) {}

  /** Reports what is there, then keeps reporting changes until stopped. */
  async start(): Promise<void> {
    this.isFollowing = true;
    await this.sweepAndRepeat();
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.eventTimer);
    clearTimeout(this.sweepTimer);
    this.watches?.close();
  }

  /** One pass over the whole folder. */
  async sweep(): Promise<void> {
    this.checkRoot();
    const { index } = this;
    if (!index) return;
    await this.run(index.scan(''));
    const { newest } = this;
    if (!newest || index !== this.index) return;
    this.newest = undefined;
    const recent = [...newest].sort((a, b) => a[1] - b[1]).slice(-WATCHED_AT_START);
    for (const directory of ['', ...recent.map(([path]) => path)]) this.activate(directory);
    void this.watches?.openPending();
  }

  private async sweepAndRepeat(): Promise<void> {
    this.busyMs = 0;
    await this.sweep();
    if (this.isStopped) return;
    const affordable = Math.max(SHORTEST_SWEEP_INTERVAL_MS, this.busyMs * IDLE_PER_BUSY);
    const delay = this.options.sweepIntervalMs ?? Math.min(affordable, LONGEST_SWEEP_INTERVAL_MS);
    this.sweepTimer = setTimeout(() => void this.sweepAndRepeat(), delay);
  }

  private checkRoot(): void {
    let root: string | undefined;
    let code: string | undefined;
    try {
      root = realpathSync(this.path);
      if (!statSync(root).isDirectory()) [root, code] = [undefined, 'ENOTDIR'];
    } catch (error) {
      code = errorCode(error);
    }
    if ((root ?? code) === this.rootState) return;
    this.rootState = root ?? code;
    this.index?.drop('');
    this.watches?.close();
    this.index = this.watches = undefined;
    this.listener.rootChanged(root, code);
    if (root !== undefined) this.open(root);
  }

  private open(root: string): void {
    const { listener, options } = this;
    this.newest = new Map();
    if (this.isFollowing) {
      const hooks: WatchHooks = {
        changed: (path) => this.noteEvent(path),
        opened: (directory) => this.noteEvent(`${directory}/`),
        failed: (code) => listener.eventsFailed(code),
      };
      this.watches = new ActiveWatches(root, hooks, options.watchFunction);
    }
    this.index = new FolderIndex(root, {
      isIgnored: (path, isDirectory) => options.isIgnored(path, isDirectory),
      reportsLink: (path) => options.reportsLink?.(path) ?? false,
      changed: (path, signature, mtimeMs, ctimeMs) => {
        const directory = parentOf(path);
        if (this.newest) this.newest.set(directory, Math.max(mtimeMs, this.newest.get(directory) ?? 0));
        else this.activate(directory);
        listener.changed(path, signature, mtimeMs, ctimeMs);
      },
      removed: (path) => listener.removed(path),
      blocked: (directory, code) => listener.blocked(directory, code),
      discovered: (directory) => {
        this.watches?.remove(directory);
        if (this.newest) this.newest.set(directory, 0);
        else this.activate(directory);
      },
      vanished: (directory) => this.watches?.remove(directory),
    });
  }

  private activate(directory: string): void {
    if (!this.isStopped) this.watches?.touch(directory);
  }

  /** A path that ends in a slash stands for the entries of that folder. */
  private noteEvent(path: string): void {
    this.events.add(path);
    this.eventTimer ??= setTimeout(() => {
      this.eventTimer = undefined;
      void this.run(this.examineEvents());
    }, EVENT_DELAY_MS);
  }

  private *examineEvents(): Generator<string> {
    const paths = [...this.events];
    this.events.clear();
    for (const path of paths) {
      if (path === '') {
        this.checkRoot();
        this.watches?.remove('');
        this.activate('');
      }
      if (!this.index) return;
      if (path === '') yield* this.index.scan('');
      else if (path.endsWith('/')) yield* this.index.relist(path.slice(0, -1));
      else yield* this.index.examine(path);
      yield path;
    }
  }

  /** Works in slices, so that a scrape never waits for a large folder. */
  private async run(steps: Generator<string>): Promise<void> {
    const { index } = this;
    for (let isDone = false; !isDone && !this.isStopped && index === this.index;) {
      const sliceStart = performance.now();
      while (!isDone && performance.now() - sliceStart < SLICE_MS) isDone = steps.next().done === true;
      this.busyMs += performance.now() - sliceStart;
      if (!isDone) await nextTurn();
    }
    void this.watches?.openPending();
  }
}
