import { experimental, histogram, label } from './metric.js';

const BUCKETS = [0.005, 0.025, 0.1, 0.25, 1, 5, 30];

export const TIMINGS = experimental({
  read: histogram(
    'exporter_read_duration_seconds',
    'Time to read and parse one result file.',
    BUCKETS,
    label('format'),
  ),
  commit: histogram(
    'exporter_commit_duration_seconds',
    'Time to store one batch of results in the state.',
    BUCKETS,
  ),
  send: histogram(
    'exporter_send_duration_seconds',
    'Time to encode one request of spans and get an answer or an error from the destination.',
    BUCKETS,
    label('destination'),
  ),
  eventLoopDelay: histogram(
    'exporter_event_loop_delay_seconds',
    'How late a regular timer fires. Scrapes and probes wait about as long.',
    BUCKETS,
  ),
});

/** Takes the durations of the exporter's own work. `SdkTimings` keeps them, in a file of its own as it loads the SDK. */
export interface Timings {
  read(format: string, seconds: number): void;
  committed(seconds: number): void;
  sent(destination: string, seconds: number): void;
}
