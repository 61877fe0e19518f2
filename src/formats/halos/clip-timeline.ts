import { BA_EVENTS, type ResultEvent } from '../../model/index.js';
import type { ClipReport } from './clip-report.js';
import { prefixed } from './figures.js';

/** Turns seconds of clip time into milliseconds since the start of the clip's window, and so of its video. */
export type ClipClock = (seconds: number) => number;

/** A window is this much longer than its frames at most, unless frames were trimmed. */
const UNTRIMMED_SLACK_MS = 100;
const OVERHANG_MS = 1000;

/**
 * Clip time starts at the first graded frame. Leading frames without ground truth are trimmed without a
 * word, and a recording with too few crossings to be split has a window that overhangs it at each end.
 */
export function clockOf(report: ClipReport, isOnlyClip: boolean): ClipClock {
  const { start, end, figures, detections } = report;
  const slackMs = end - start - (figures.graded_seconds ?? Infinity) * 1000;
  const crossings = detections.tw_in.events.length + detections.tw_out.events.length;
  const isWholeRecording = isOnlyClip && crossings < 2 && slackMs > 2 * OVERHANG_MS - UNTRIMMED_SLACK_MS;
  const zeroMs = slackMs <= UNTRIMMED_SLACK_MS ? 0 : slackMs - (isWholeRecording ? OVERHANG_MS : 0);
  return (seconds) => Math.max(0, Math.round(zeroMs + seconds * 1000));
}

/** As attributes of the clip, these would take its span past OpenTelemetry's default limit of 128. */
function perceptionEvents({ perception, end: time }: ClipReport): (ResultEvent & { time: number })[] {
  if (!perception) return [];
  return [
    { name: 'perception_detail', time, attributes: perception.detail },
    ...perception.actors.map(({ objectClass, attributes }) => ({
      name: 'actor_tracking',
      kind: objectClass,
      time,
      attributes,
    })),
  ];
}

export function clipEvents(report: ClipReport, clock: ClipClock): ResultEvent[] {
  const timeOf = (seconds: number): number => report.start + clock(seconds);
  const missedIntervals = (report.missedIntervals ?? []).map(({ at, seconds, direction }) => ({
    name: 'missed_interval',
    kind: direction,
    time: timeOf(at),
    attributes: prefixed('testrun.interval', { direction, duration_seconds: seconds }),
  }));
  const detections = BA_EVENTS.flatMap((event) =>
    report.detections[event].events.map(({ at, missed, delaySeconds }) => ({
      name: missed ? 'ba_missed' : 'ba_detected',
      kind: event,
      time: timeOf(at),
      attributes: prefixed('testrun.ba', { event, missed, delay_seconds: delaySeconds }),
    })),
  );
  const exits = report.roiExits.map(({ at, trailingSeconds }) => ({
    name: 'roi_exit',
    time: timeOf(at),
    attributes: prefixed('testrun.ba', { trailing_seconds: trailingSeconds }),
  }));
  return [...missedIntervals, ...detections, ...exits, ...perceptionEvents(report)].sort(
    (a, b) => a.time - b.time,
  );
}
