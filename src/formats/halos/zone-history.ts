import { BA_EVENTS, type BaEvent } from '../../model/index.js';
import type { ClipReport } from './clip-report.js';
import { clockOf } from './clip-timeline.js';

/** Something that truly happened, and what behaviour analytics made of it. `at` is in seconds of clip time. */
export interface ZoneEvent {
  kind: BaEvent | 'roi_exit';
  at: number;
  missed?: boolean;
  /** How much later it was reported, or for an exit, how long the person went on being reported. */
  delaySeconds?: number;
}

function eventsOf({ detections, roiExits }: ClipReport): ZoneEvent[] {
  return [
    ...BA_EVENTS.flatMap((kind) => detections[kind].events.map((event) => ({ kind, ...event }))),
    ...roiExits.map(({ at, trailingSeconds }) => ({
      kind: 'roi_exit' as const,
      at,
      delaySeconds: trailingSeconds,
    })),
  ];
}

function zeroOf(report: ClipReport): number {
  return report.start + clockOf(report, false)(0);
}

/** A clip's events in order. The state that it opens in comes from the clip before, whose events get negative times. */
export function zoneHistoryOf(clip: ClipReport, previous: ClipReport | undefined): ZoneEvent[] {
  const events = eventsOf(clip);
  if (previous && previous.start < clip.start && previous.end >= clip.start) {
    const shift = (zeroOf(previous) - zeroOf(clip)) / 1000;
    const shifted = eventsOf(previous).map((event) => ({ ...event, at: event.at + shift }));
    events.push(...shifted.filter(({ at }) => at < 0));
  }
  return events.sort((a, b) => a.at - b.at);
}

/** The forklift's crossings that decide where it is during a period: the last before it, and those within it. */
export function crossingsDuring(history: readonly ZoneEvent[], from: number, until: number): ZoneEvent[] {
  const crossings = history.filter(({ kind, at }) => (kind === 'tw_in' || kind === 'tw_out') && at < until);
  const last = crossings.findLastIndex(({ at }) => at <= from);
  return crossings.slice(Math.max(0, last));
}

export interface Presence {
  entry: ZoneEvent;
  /** Exits name nobody, so after one it is not known who of several is left. */
  isCertain: boolean;
}

/** The entries of the people who may be in the work zone during a period. */
export function presencesDuring(history: readonly ZoneEvent[], from: number, until: number): Presence[] {
  const moves = history.filter(({ kind }) => kind === 'roi' || kind === 'roi_exit');
  let [balance, people] = [0, 0];
  // Exits with no entry show who was there from the start.
  for (const { kind } of moves) people = Math.max(people, -(balance += kind === 'roi' ? 1 : -1));
  let presences: Presence[] = [];
  for (const move of moves.filter(({ at }) => at < until)) {
    people += move.kind === 'roi' ? 1 : -1;
    if (move.kind === 'roi') presences.push({ entry: move, isCertain: true });
    else if (move.at <= from)
      presences = people === 0 ? [] : presences.map(({ entry }) => ({ entry, isCertain: false }));
  }
  return presences;
}
