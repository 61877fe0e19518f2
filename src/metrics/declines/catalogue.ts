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
    'The figure before the decline (baseline) and now (recent): a ratio, mean seconds per test, or tokens per run.',
    ...DECLINE,
    closed('window', ['recent', 'baseline']),
  ),
  size: gauge(
    'decline_size_ratio',
    'Size of the decline at its worst: how far a ratio fell, or the factor by which latency or tokens rose.',
    ...DECLINE,
  ),
  zScore: gauge(
    'decline_z_score',
    'How far a ratio fell at its worst, in standard errors. A larger value is less likely to be chance.',
    ...DECLINE,
  ),
  added: gauge(
    'decline_added_per_run',
    'Seconds or tokens that a rise in latency or tokens added to a run, at its worst.',
    ...DECLINE,
  ),
  baselineRuns: gauge(
    'decline_baseline_runs',
    'How many earlier runs a rise in latency or tokens is compared with.',
    ...DECLINE,
  ),
  start: gauge(
    'decline_start_timestamp_seconds',
    'When the first run of the decline ran. The labels give the main cause, and a test that shows it.',
    ...DECLINE,
    ...START,
    ...['main_cause', 'test', 'step', 'trace_id', 'span_id'].map(label),
  ),
  lostStep: gauge(
    'cache_lost_step_tests',
    'Tests in which this step is no longer replayed, with the reason and first run. Lists the top 20 steps.',
    label('step'),
    label('reason'),
    ...START,
  ),
};

export const DECLINE_SECTION: Section = {
  title: 'Declines',
  intro:
    'A [decline](trends.md#declines) is a lasting change for the worse, such as a pass ratio that fell from 98% to 85%. ' +
    'These series exist only for the default branch, and only until the figure recovers.',
  metrics: DECLINES,
};
