import { DECLINE_KINDS } from '../../history/index.js';
import { closed, gauge, label, type Section } from '../metric.js';

const DECLINE = [
  closed('decline', DECLINE_KINDS),
  label('benchmark'),
  label('model'),
  label('configuration'),
];
const START = [label('first_run'), label('first_commit')];

export const DECLINES = {
  level: gauge(
    'decline_level',
    "The level before the decline (baseline) and now (recent): a ratio, a test's mean seconds, or a run's tokens.",
    ...DECLINE,
    closed('window', ['recent', 'baseline']),
  ),
  size: gauge(
    'decline_size_ratio',
    'At its worst, how far a ratio fell; or the factor by which latency or tokens rose.',
    ...DECLINE,
  ),
  zScore: gauge('decline_z_score', 'At its worst, that change in standard errors.', ...DECLINE),
  added: gauge(
    'decline_added_per_run',
    'At its worst, the seconds or tokens that it added to a run.',
    ...DECLINE,
  ),
  baselineRuns: gauge(
    'decline_baseline_runs',
    'The runs that came before a rise in latency or tokens.',
    ...DECLINE,
  ),
  start: gauge(
    'decline_start_timestamp_seconds',
    'When its first run ran; with the main cause, and a test, step and span that show it.',
    ...DECLINE,
    ...START,
    ...['main_cause', 'test', 'step', 'trace_id', 'span_id'].map(label),
  ),
  lostStep: gauge(
    'cache_lost_step_tests',
    'For the 20 steps that are most widely lost: in how many tests, why, and since which run.',
    label('step'),
    label('reason'),
    ...START,
  ),
};

export const DECLINE_SECTION: Section = {
  title: 'Declines',
  intro:
    'Only the default branch has these, and only while a figure is worse than it was. ' +
    '[Trends](trends.md#declines) defines them.',
  metrics: DECLINES,
};
