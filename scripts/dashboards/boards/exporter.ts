import { HEALTH, type Metric } from '../../../src/metrics/index.js';
import { RESULTS } from '../../../src/metrics/results/catalogue.js';
import { LATEST, SUITE_TRENDS } from '../../../src/metrics/trends/catalogue.js';
import { board } from '../parts/board.js';
import { countEver, inRangeAndEver } from '../parts/counts.js';
import { LIMITS } from '../parts/limits.js';
import {
  AGO,
  atMost,
  BYTES,
  COUNT,
  NONE_IS_BEST,
  NONE_IS_GOOD,
  SECONDS,
  SHARE,
  yesOrNo,
} from '../parts/looks.js';
import { lines, type Query, stat } from '../parts/panels.js';
import { asTime, column, howMany, own, ownRate, ownTrend, sumBy } from '../parts/promql.js';
import { table } from '../parts/table.js';
import { BOTH } from './shared.js';
import { timings } from './timings.js';

const GOOD = yesOrNo('green', 'red');
const EXPORTER = ['job', 'instance'];
const DESTINATION = [...EXPORTER, 'destination'];

/** `up` would say the same of scraped exporters, but pushed series have none. */
const seen = `max by (job, instance) (last_over_time(${own(HEALTH.build)}[$__range]))`;

/** Other programs have process metrics of the same names. */
const ofExporters = (expression: string, select = own): string =>
  `${expression} and on (job, instance) ${select(HEALTH.build)}`;

const perExporter = (metric: Metric): string => sumBy(EXPORTER, own(metric));
const byInstance = (expr: string): Query[] => [{ title: '{{instance}}', expr }];

/** A destination that fails has spans waiting for it, and one that has never been tried has none. */
const NOT_TRIED = 2;
const destinationState = `(${own(HEALTH.destinationUp)} == 0 and ${own(HEALTH.spansPending)} == 0) + ${NOT_TRIED}
or ${own(HEALTH.destinationUp)}`;
const DESTINATION_STATE = yesOrNo('green', 'red', { [NOT_TRIED]: { text: 'Not tried', color: 'text' } });

const now = [
  stat(
    'Exporters gone silent',
    'Exporters that reported within the time range and do not now.',
    NONE_IS_GOOD,
    howMany(`${seen} unless on (job, instance) ${own(HEALTH.build)}`, seen),
  ),
  stat(
    'Folders readable',
    'Whether every watched folder exists and can be listed.',
    GOOD,
    `min(${own(HEALTH.folderUp)})`,
  ),
  stat(
    'Unreadable files',
    "Files and folders that have stayed unreadable. The exporter's log names them.",
    atMost(COUNT, LIMITS.unreadableFiles),
    sumBy([], own(HEALTH.unreadable)),
  ),
  stat(
    'State writable',
    'Whether results can be stored. A full disk is the usual cause when they cannot.',
    GOOD,
    `min(${own(HEALTH.stateWritable)})`,
  ),
  stat(
    'Destinations up',
    "Whether every trace destination's last request succeeded. One is not tried until there is a span to send.",
    DESTINATION_STATE,
    `min(${destinationState})`,
  ),
  stat(
    'Spans pending',
    'Spans that a destination has yet to acknowledge. A few are normal just after a run.',
    atMost(COUNT, LIMITS.spansPending),
    sumBy([], own(HEALTH.spansPending)),
  ),
];

const exporters = table('Exporters', 'Each exporter that is reporting.', {
  labels: [...EXPORTER, 'version', 'node_version'],
  columns: [
    {
      title: 'Reporting',
      expr: sumBy([...EXPORTER, 'version', 'node_version'], own(HEALTH.build)),
      look: GOOD,
    },
    { title: 'Ready', expr: perExporter(HEALTH.ready), look: GOOD },
    { title: 'Started', expr: ofExporters(asTime(perExporter(HEALTH.startTime))), look: AGO },
    { title: 'Files pending', expr: perExporter(HEALTH.filesPending) },
    { title: 'Open runs', expr: perExporter(HEALTH.openRuns) },
    { title: 'State size', expr: perExporter(HEALTH.stateSize), look: BYTES },
    { title: 'Disk free', expr: perExporter(HEALTH.diskFree), look: BYTES },
  ],
}).height(5);

const reading = [
  table('Watched folders', 'Whether each folder exists and can be listed.', {
    labels: ['instance', 'folder'],
    columns: [{ title: 'Readable', expr: sumBy([...EXPORTER, 'folder'], own(HEALTH.folderUp)), look: GOOD }],
  }),
  lines(
    'Unreadable files by cause',
    'Files and folders that had stayed unreadable, in whole or in part.',
    COUNT,
    [{ title: '{{reason}}', expr: sumBy(['reason'], ownTrend(HEALTH.unreadable)) }],
  ),
];

const arriving = table(
  'Are runs arriving?',
  "Each suite's newest run, which the link opens. A suite can be overdue only if it sets expected_interval.",
  {
    labels: ['suite', 'outcome'],
    spans: { expr: column(LATEST.lastRunInfo), labels: ['outcome', 'branch', 'commit'] },
    columns: [
      { title: 'Ended', expr: asTime(column(LATEST.lastRun)), look: AGO },
      { title: 'Expected every', expr: column(SUITE_TRENDS.expectedInterval), look: SECONDS },
      {
        title: 'Overdue',
        expr: `time() - ${column(LATEST.lastRun)} > bool ${LIMITS.overdueFactor} * ${column(SUITE_TRENDS.expectedInterval)}`,
        look: yesOrNo('orange', 'green'),
      },
    ],
    hidden: ['branch', 'commit'],
    sortBy: 'Ended',
  },
);

const delivery = [
  lines(
    'Spans pending by destination',
    'A backlog that keeps rising means that the destination is down or too slow.',
    COUNT,
    [{ title: '{{instance}} {{destination}}', expr: ownTrend(HEALTH.spansPending) }],
  ),
  table(
    'Destinations',
    'Spans since the state was created. Dropped spans were rejected, set aside, or pushed out of a full backlog.',
    {
      labels: ['instance', 'destination'],
      columns: [
        { title: 'Up', expr: sumBy(DESTINATION, destinationState), look: DESTINATION_STATE },
        { title: 'Sent', expr: sumBy(DESTINATION, own(HEALTH.spansSent)) },
        { title: 'Pending', expr: sumBy(DESTINATION, own(HEALTH.spansPending)) },
        { title: 'Dropped', expr: sumBy(DESTINATION, own(HEALTH.spansDropped)), look: NONE_IS_BEST },
      ],
    },
  ),
];

const recording = [
  stat(
    'Label values folded',
    `Times that a value was counted under __other__ because its label had reached the cap. ${BOTH}`,
    NONE_IS_BEST,
    // The series starts with the first fold, while every suite has the other from its start.
    inRangeAndEver((count) => `${count(RESULTS.folded)}\nor ${countEver(RESULTS.revised)} * 0`),
  ),
  stat(
    'Results revised',
    `Known results that changed. Gauges take the new figures; counters and spans keep the first. ${BOTH}`,
    COUNT,
    inRangeAndEver((count) => count(RESULTS.revised)),
  ),
];

const resources = [
  lines(
    'CPU',
    'As a share of one core, between the last two scrapes of each interval.',
    SHARE,
    byInstance(ofExporters(ownRate(HEALTH.cpu, 'irate'), ownTrend)),
  ),
  lines('Memory', 'Resident memory.', BYTES, byInstance(ofExporters(ownTrend(HEALTH.memory), ownTrend))),
  lines('State size', 'Size of the ledger on disk.', BYTES, byInstance(ownTrend(HEALTH.stateSize))),
];

export const exporter = board('exporter', {
  description: 'Whether the exporter is reading every result and delivering every span.',
  from: 'now-6h',
  rows: {
    'Is anything being missed?': [now, [exporters]],
    'Reading results': [reading, [arriving], recording],
    'Delivering spans': [delivery],
    'How long does its work take?': timings,
    Resources: [resources],
  },
});
