import type { Step } from '../../model/index.js';
import { blameOf } from './blame.js';
import type { ClipReport, Mismatch } from './clip-report.js';
import type { ClipClock } from './clip-timeline.js';
import { prefixed } from './figures.js';
import { zoneHistoryOf } from './zone-history.js';

const MEANINGS: Record<Mismatch['direction'], string> = {
  over_mute: 'The alarm was silent when it should have sounded.',
  under_mute: 'The alarm sounded when it should have been silent.',
};

export function mismatchSteps(
  report: ClipReport,
  previous: ClipReport | undefined,
  clock: ClipClock,
  video: string,
): Step[] {
  const history = zoneHistoryOf(report, previous);
  return report.mismatches.map((window) => {
    const { at, until, direction } = window;
    const { cause, text, missed } = blameOf(window, report, history);
    return {
      name: direction.replace('_', '-'),
      type: 'mismatch_window',
      outcome: 'failed',
      reason: direction,
      startTime: report.start + clock(at),
      durationMs: clock(until) - clock(at),
      explanation: `${MEANINGS[direction]} ${text}`,
      attributes: prefixed('testrun.mismatch', {
        direction,
        start_seconds: at,
        end_seconds: until,
        cause,
        ba_missed: missed.length > 0,
        ba_missed_events: missed.length > 0 ? missed : undefined,
      }),
      artifacts: [{ kind: 'video', path: video, offsetMs: clock(at) }],
    };
  });
}
