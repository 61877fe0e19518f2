/** Spans are numbered from 0 in the order they were queued. `to` is not included. */
export interface SpanRange {
  from: number;
  to: number;
}

export const DROP_REASONS = ['rejected', 'set_aside', 'backlog_full'] as const;
export type DropReason = (typeof DROP_REASONS)[number];

export interface DestinationState {
  /** Every span before it is acknowledged, counted as dropped, or owed. */
  position: number;
  /** Failed so far, while later spans went ahead. */
  owed: SpanRange[];
  /** Refused for good. Offered again if the destination's settings change. */
  setAside: SpanRange[];
  /** A digest of those settings. */
  settings?: string;
  /** It has accepted a request with those settings. */
  wasReached?: boolean;
  sent: number;
  dropped: Record<DropReason, number>;
}

/** What is left of some ranges from a span on. */
export function rangesFrom<Range extends SpanRange>(ranges: readonly Range[], span: number): Range[] {
  return ranges
    .filter(({ to }) => to > span)
    .map((range) => (range.from < span ? { ...range, from: span } : range));
}

export function oldestUnsent({ position, owed }: Pick<DestinationState, 'position' | 'owed'>): number {
  return Math.min(position, ...owed.map(({ from }) => from));
}
