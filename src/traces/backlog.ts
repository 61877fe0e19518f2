import {
  type DestinationState,
  oldestUnsent,
  type Outbox,
  rangesFrom,
  type SpanRange,
} from '../ledger/index.js';
import type { Destination } from './destination.js';
import { firstReleaseDigestOf, isDigestOfFirstRelease, settingsDigestOf } from './settings-digest.js';

/**
 * - `new`: nothing speaks against these spans.
 * - `failed`: they failed and nothing has got through since, so the destination may be at fault.
 * - `suspect`: they failed and other spans have got through since. Only these can be set aside.
 */
export type RangeState = 'new' | 'failed' | 'suspect';

/** Spans that have been taken from the queue and are not yet settled. Each range is one request. */
export interface PendingRange extends SpanRange {
  state: RangeState;
  /** Failed requests for exactly these spans, in this state. */
  failures: number;
  notBefore: number;
  /** They were counted as dropped once, and are being offered again. */
  wasSetAside: boolean;
}

const MAX_SET_ASIDE = 1000;
const RANGES_BEFORE_JOINING = 64;

export function spanCountOf({ from, to }: SpanRange): number {
  return to - from;
}

function pendingRange({ from, to }: SpanRange, state: RangeState = 'new', wasSetAside = false): PendingRange {
  return { from, to, state, failures: 0, notBefore: 0, wasSetAside };
}

/** One destination's share of the outbox: what it has been sent, and what it is still owed. */
export class Backlog {
  ranges: PendingRange[];
  /** As of the last save, so that a crash cannot take back a figure that was scraped. */
  shown: Pick<DestinationState, 'sent' | 'dropped'>;
  private readonly state: DestinationState;
  private readonly name: string;

  /** A destination that has been set up anew may now take what it refused. */
  constructor(
    private readonly outbox: Outbox,
    destination: Destination,
  ) {
    this.name = destination.name;
    const stored = outbox.destination(this.name);
    const settings = settingsDigestOf(destination);
    const isChanged = stored.settings !== settings;
    this.ranges = [
      ...(isChanged ? stored.setAside.map((range) => this.offerAgain(range, stored)) : []),
      ...stored.owed.map((range) => pendingRange(range)),
    ].sort((a, b) => a.from - b.from);
    const wasReached = stored.sent > 0 && stored.settings === firstReleaseDigestOf(destination);
    this.state = isChanged ? { ...stored, settings, setAside: [], wasReached } : stored;
    this.shown = this.totals;
  }

  get totals(): Pick<DestinationState, 'sent' | 'dropped'> {
    return { sent: this.state.sent, dropped: { ...this.state.dropped } };
  }

  /** Whether it has accepted a request with its present settings. */
  get wasReached(): boolean {
    return this.state.wasReached ?? false;
  }

  get untaken(): number {
    return this.outbox.head - this.state.position;
  }

  get pending(): number {
    return this.ranges.reduce((sum, range) => sum + spanCountOf(range), this.untaken);
  }

  /** The next spans, `size` at most. A test's spans stay together where they fit. */
  take(size: number): PendingRange | undefined {
    const from = this.state.position;
    if (from >= this.outbox.head) return undefined;
    const range = pendingRange({ from, to: this.endWithin(from, size) });
    this.state.position = range.to;
    this.ranges.push(range);
    return range;
  }

  /** The newest of the failed ranges that were tried least. Going by the newest soon comes down to one result. */
  leastTried(): PendingRange | undefined {
    return this.ranges
      .filter(({ state }) => state === 'failed')
      .reduce<PendingRange | undefined>(
        (least, range) => (least && least.failures < range.failures ? least : range),
        undefined,
      );
  }

  /** Spans got through, so whatever failed before is now under suspicion. */
  acknowledge(range: PendingRange, spans: number, rejected: number): void {
    const dropped = Math.min(rejected, spans);
    this.state.sent += spans - dropped;
    this.state.dropped.rejected += dropped;
    this.state.wasReached = true;
    this.replace(range, []);
    for (const other of this.ranges) {
      if (other.state === 'failed') Object.assign(other, { state: 'suspect', failures: 0 });
      other.notBefore = 0;
    }
  }

  fail(range: PendingRange): void {
    if (range.state === 'new') {
      // Spans that had not failed before are failing too, so it may be the destination.
      this.clearSuspicion();
      range.state = 'failed';
    }
    range.failures++;
  }

  clearSuspicion(): void {
    for (const range of this.ranges) {
      if (range.state === 'suspect' && !range.wasSetAside) range.state = 'failed';
    }
  }

  setAside(range: PendingRange): void {
    const { setAside } = this.state;
    const last = setAside.at(-1);
    if (last?.to === range.from) last.to = range.to;
    else setAside.push({ from: range.from, to: range.to });
    if (setAside.length > MAX_SET_ASIDE) setAside.shift();
    if (!range.wasSetAside) this.state.dropped.set_aside += spanCountOf(range);
    this.replace(range, []);
  }

  /** Halves a range between two results or, if `anywhere`, inside its only one. Returns whether it could. */
  split(range: PendingRange, anywhere: boolean): boolean {
    const { from, to } = range;
    const middle = from + Math.floor(spanCountOf(range) / 2);
    const candidates = [
      this.outbox.entryStart(middle),
      this.outbox.entryEnd(middle),
      ...(anywhere ? [middle] : []),
    ];
    const cut = candidates.find((span) => span > from && span < to);
    if (cut === undefined) return false;
    this.cut(range, cut);
    return true;
  }

  /** Leaves at most `size` spans in a range, and returns it. What was set aside may be many requests' worth. */
  limit(range: PendingRange, size: number): PendingRange {
    return spanCountOf(range) <= size ? range : this.cut(range, this.endWithin(range.from, size));
  }

  /** Joins neighbours that have each failed, up to `size`, so that a long fault does not leave a range a result. */
  joinFailed(size: number): void {
    if (this.ranges.length <= RANGES_BEFORE_JOINING) return;
    const hasFailed = ({ state, failures }: PendingRange): boolean => state === 'failed' && failures > 0;
    const joined: PendingRange[] = [];
    for (const range of this.ranges) {
      const last = joined.at(-1);
      const isAlike = last?.wasSetAside === range.wasSetAside && hasFailed(last) && hasFailed(range);
      if (isAlike && last.to === range.from && range.to - last.from <= size) last.to = range.to;
      else joined.push(range);
    }
    this.ranges = joined;
  }

  /** Drops the oldest spans until the rest fit. Returns how many went. */
  trimTo(maxBytes: number): number {
    const oldest = oldestUnsent({ position: this.state.position, owed: this.ranges });
    if (this.outbox.bytesFrom(oldest) <= maxBytes) return 0;
    const before = this.pending;
    const keptFrom = this.outbox.firstSpanWithin(maxBytes, oldest);
    this.ranges = rangesFrom(this.ranges, keptFrom);
    this.state.position = Math.max(this.state.position, keptFrom);
    this.state.dropped.backlog_full += before - this.pending;
    return before - this.pending;
  }

  save(): void {
    this.shown = this.totals;
    this.outbox.saveDestination(this.name, {
      ...this.state,
      owed: this.ranges.map(({ from, to }) => ({ from, to })),
    });
  }

  /** The first release set spans aside even when nothing got through, so only a lone result of its stays suspect. */
  private offerAgain(range: SpanRange, { settings, sent }: DestinationState): PendingRange {
    const isLoneResult = sent > 0 && this.outbox.entryEnd(range.from) >= range.to;
    return pendingRange(range, isDigestOfFirstRelease(settings) && !isLoneResult ? 'new' : 'suspect', true);
  }

  private endWithin(from: number, size: number): number {
    const boundary = this.outbox.entryStart(from + size);
    return boundary > from ? boundary : from + size;
  }

  /** Returns the first part. */
  private cut(range: PendingRange, at: number): PendingRange {
    const { from, to, state, wasSetAside } = range;
    const first = pendingRange({ from, to: at }, state, wasSetAside);
    this.replace(range, [first, pendingRange({ from: at, to }, state, wasSetAside)]);
    return first;
  }

  private replace(range: PendingRange, replacements: readonly PendingRange[]): void {
    this.ranges.splice(this.ranges.indexOf(range), 1, ...replacements);
  }
}
