/** Goes through a scope's runs in the order they ran, from the first whose effect on its declines is not stored. */
import {
  type Acceptance,
  type DeclineChange,
  isBusyError,
  isStorageError,
  type Scope,
} from '../../ledger/index.js';
import { giveWay } from '../../model/index.js';
import type { Quarantined } from '../quarantined.js';
import { settingOfRun } from '../runs/benchmarks.js';
import type { RunCache } from '../runs/run-cache.js';
import { isAlike, type TrackIdentity, type ReadingWindow } from './readings.js';
import { accept, advance, type Sizes, type Track } from './track.js';
import { ReadingHistory } from './reading-history.js';

export type Tracks = Map<string, Track>;

export interface Followed {
  id: string;
  track: Track;
  window: ReadingWindow | undefined;
}

/** Raise it when a change to the method should judge stored histories again. */
const METHOD_VERSION = 1;
/** Runs between one freeing of memory and the next. */
const RELEASE_EVERY = 16;

interface Bookmark {
  method: string;
  until: number;
  from: number;
  tracks: Tracks;
}

/** Where the last look at the past got to, by scope. Backfill moves forward through a ledger that stands still. */
const BOOKMARKS = new WeakMap<RunCache, Map<number, Bookmark>>();

function trackOf(tracks: Tracks, { kind, setting, variants }: TrackIdentity): [string, Track] {
  const line = { kind, setting, variants };
  const known = [...tracks].filter(([, track]) => isAlike(track, line)).sort(([a], [b]) => (a < b ? -1 : 1));
  return known[0] ?? [`${setting} ${variants[0]}`, line];
}

async function linesOfRun(history: ReadingHistory, tracks: Tracks, age: number): Promise<Followed[]> {
  const followed: Followed[] = [];
  const run = history.run(age);
  for (const reading of await history.readings(age)) {
    const [id, track] = trackOf(tracks, reading);
    followed.push({ id, track, window: await history.window(reading, age, run && settingOfRun(run.record)) });
  }
  return followed;
}

/** As of a run: the lines that take turns with it, and all that hold a decline. */
export async function currentLines(
  history: ReadingHistory,
  tracks: Tracks,
  from: number,
): Promise<Followed[]> {
  const found = new Map<string, Followed>();
  for (let age = from; history.run(age); age++) {
    if (history.run(age)?.isPartial) continue;
    const unseen = (await history.readings(age)).filter((reading) => !found.has(trackOf(tracks, reading)[0]));
    if (unseen.length === 0) break;
    for (const line of await linesOfRun(history, tracks, age))
      if (!found.has(line.id)) found.set(line.id, line);
  }
  for (const [id, track] of tracks)
    if (track.held && !found.has(id)) found.set(id, { id, track, window: await history.window(track, from) });
  return [...found.values()];
}

class Tracker {
  readonly changes: DeclineChange[] = [];

  constructor(
    private readonly history: ReadingHistory,
    readonly tracks: Tracks,
    private readonly acceptances: readonly Acceptance[],
  ) {}

  async take(age: number): Promise<void> {
    const { history } = this;
    const ranAt = history.ranAtOf(age);
    const accepted = this.acceptances.findLast((each) => each.ranAt < ranAt);
    if (accepted && accepted.ranAt >= history.ranAtOf(age + 1)) await this.accept(accepted, age + 1, ranAt);
    for (const { id, track, window } of await linesOfRun(history, this.tracks, age)) {
      if (!window) continue;
      this.set(id, track, advance(track, window, history.sizes), ranAt);
      await giveWay();
    }
    if (age % RELEASE_EVERY === RELEASE_EVERY - 1) history.release(age);
  }

  async accept(acceptance: Acceptance, age: number, ranAt: number): Promise<void> {
    for (const { id, track, window } of await currentLines(this.history, this.tracks, age)) {
      if ((track.held?.firstRun.ranAt ?? -Infinity) <= acceptance.ranAt)
        this.set(id, track, accept(track, window, this.history.sizes), ranAt);
    }
  }

  private set(id: string, old: Track, state: Track, ranAt: number): void {
    if (state === old) return;
    this.tracks.set(id, state);
    const basedOn = state.held?.firstRun === old.held?.firstRun ? undefined : state.held?.basedOn;
    this.changes.push({ track: id, ranAt, basedOn, state });
  }
}

/** A state that cannot be written now is worked out again next time. */
function save({ ledger }: RunCache, store: () => void): void {
  try {
    ledger.db.transactionUnsynced(() => {
      if (!ledger.isBehind()) store();
    });
  } catch (error) {
    if (!isBusyError(error) && !isStorageError(error)) throw error;
  }
}

/** The tracks after all runs that had ended by `past`. Without it, after all runs, and they are stored. */
export async function followRuns(
  cache: RunCache,
  scope: Scope,
  sizes: Sizes,
  quarantined: Quarantined,
  past?: number,
): Promise<{ history: ReadingHistory; tracks: Tracks }> {
  const { declines, epoch } = cache.ledger;
  const until = past ?? Number.MAX_SAFE_INTEGER;
  // When a quarantine begins or ends, the runs are judged again.
  const method = [METHOD_VERSION, sizes.recent, sizes.baseline, quarantined.key].join(' ').trim();
  const bookmarks = BOOKMARKS.get(cache) ?? new Map<number, Bookmark>();
  BOOKMARKS.set(cache, bookmarks);
  const last = past === undefined ? undefined : bookmarks.get(scope.id);
  const bookmark = last?.method === method && last.until <= until ? last : undefined;
  const unfinished =
    past === undefined ? Infinity : declines.firstUnfinished(scope.id, bookmark?.from ?? -Infinity, until);
  const storedUpTo = Math.min(declines.outdatedFrom(scope.id, method), unfinished);
  const start =
    bookmark && bookmark.from >= storedUpTo
      ? bookmark
      : { from: storedUpTo, tracks: new Map(declines.statesBefore(scope.id, storedUpTo)) as Tracks };

  const pending = declines.countRuns(scope.id, start.from, until);
  // These overlap a run that had not ended, and are taken again once it has.
  const overlapping = declines.countRuns(scope.id, unfinished, until);
  const history = new ReadingHistory(cache, scope, until, sizes, pending, quarantined);
  const acceptances = declines.acceptancesOf(scope);
  const tracker = new Tracker(history, new Map(start.tracks), acceptances);
  for (let age = pending - 1; age >= overlapping; age--) await tracker.take(age);
  if (past !== undefined)
    bookmarks.set(scope.id, { method, until, from: unfinished, tracks: new Map(tracker.tracks) });
  for (let age = overlapping - 1; age >= 0; age--) await tracker.take(age);
  if (past === undefined && start.from < Infinity && epoch === cache.ledger.epoch)
    save(cache, () => declines.save(scope.id, method, start.from, tracker.changes));

  const accepted = acceptances.findLast(({ acceptedAt }) => acceptedAt <= until);
  if (accepted && accepted.ranAt >= history.ranAtOf(0)) await tracker.accept(accepted, 0, accepted.ranAt);
  return { history, tracks: tracker.tracks };
}
