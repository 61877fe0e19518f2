import { DROP_REASONS } from '../ledger/index.js';
import { PROBLEM_REASONS } from '../model/index.js';
import { closed, counter, gauge, label, type Metric, type Section } from './metric.js';
import { TIMINGS } from './timings.js';

const DESTINATION = label('destination');

function processMetric(name: string, type: Metric['type'], help: string): Metric {
  return { name: `process_${name}`, type, help, labels: [], stability: 'stable' };
}

export const HEALTH = {
  build: gauge(
    'build_info',
    'Always 1. The labels give the running version.',
    label('version'),
    label('node_version'),
  ),
  ready: gauge('ready', '1 once the files found at start are recorded.'),
  traceLink: gauge(
    'trace_link_info',
    'Always 1. The label is the configured link to a trace, with {trace_id} and {span_id} to fill in.',
    label('template'),
  ),
  url: gauge(
    'exporter_url_info',
    'Always 1. The label is server.public_url, for links to the pages. It exists only where that is set.',
    label('url'),
  ),
  folderUp: gauge(
    'watched_folder_up',
    '1 while the watched folder exists and can be listed.',
    label('folder'),
  ),
  unreadable: gauge(
    'unreadable_files',
    'Files and folders that have stayed unreadable, in whole or in part.',
    closed('reason', PROBLEM_REASONS),
  ),
  filesPending: gauge('files_pending', 'Files that are waiting to be read.'),
  openRuns: gauge('open_runs', 'Runs that have results and have not closed.'),
  stateWritable: gauge('state_writable', '0 while results cannot be stored, as on a full disk.'),
  stateSize: gauge('state_size_bytes', 'Size of the SQLite file that holds the state.'),
  diskFree: gauge('state_disk_free_bytes', 'Free space on the disk that holds the state.'),
  destinationUp: gauge(
    'destination_up',
    '1 while the destination takes spans. 0 while it fails, and until it is first reached.',
    DESTINATION,
  ),
  spansPending: gauge('spans_pending', 'Spans that the destination has yet to acknowledge.', DESTINATION),
  spansSent: counter('spans_sent_total', 'Spans that the destination accepted.', DESTINATION),
  spansDropped: counter(
    'spans_dropped_total',
    'Spans that will not reach the destination.',
    DESTINATION,
    closed('reason', DROP_REASONS),
  ),
  cpu: processMetric('cpu_seconds_total', 'counter', 'User and system CPU time.'),
  memory: processMetric('resident_memory_bytes', 'gauge', 'Resident memory.'),
  startTime: processMetric('start_time_seconds', 'gauge', 'When the process started.'),
};

export const HEALTH_SECTION: Section = {
  title: 'The exporter',
  intro:
    'These describe the exporter itself, and have only the labels listed. The timings start from zero when it starts.',
  metrics: { ...HEALTH, ...TIMINGS },
};
