// Panels about how long the exporter's own work takes.
import type { Metric } from '../../../src/metrics/index.js';
import { TIMINGS } from '../../../src/metrics/timings.js';
import { SECONDS, SHARE } from '../parts/looks.js';
import { lines } from '../parts/panels.js';
import { own, ownRate, partOf, quantile, sumBy } from '../parts/promql.js';
import { table } from '../parts/table.js';

const WORK = Object.entries({ Reading: TIMINGS.read, Committing: TIMINGS.commit, Sending: TIMINGS.send });
const labelsOf = ({ labels }: Metric): string[] => labels.map(({ name }) => name);

/** A figure for each kind of work. `subject` holds the format or destination, since tables hide `format`. */
function ofEachWork(figure: (histogram: Metric) => string): string {
  const each = WORK.map(
    ([work, histogram]) => `label_replace(${figure(histogram)}, "work", "${work}", "", "")`,
  );
  const named = `label_join(${each.join('\nor ')}, "subject", "", "format", "destination")`;
  return `max by (job, instance, work, subject) (${named})`;
}

const total = (histogram: Metric, part: 'bucket' | 'sum' | 'count'): string => own(partOf(histogram, part));

const busy = lines(
  'Time spent working',
  'As a share of each interval. Work that is done in parallel can pass 100%.',
  SHARE,
  WORK.map(([work, histogram]) => {
    const by = ['instance', ...labelsOf(histogram)];
    return {
      title: [work, ...by.map((label) => `{{${label}}}`)].join(' '),
      expr: sumBy(by, ownRate(partOf(histogram, 'sum'))),
    };
  }),
  { softMax: 0.01 },
);

const delay = lines(
  'Event loop delay',
  'About how long a scrape or a probe has to wait: the p99 of each interval, estimated from histogram buckets.',
  SECONDS,
  [{ title: '{{instance}}', expr: quantile(0.99, ownRate(partOf(TIMINGS.eventLoopDelay, 'bucket'))) }],
);

const durations = table(
  'Durations since the start',
  'Time to read one file, commit one batch of results, or send one request of spans. The p95 is estimated from histogram buckets.',
  {
    labels: ['instance', 'work', 'subject'],
    columns: [
      { title: 'Times', expr: ofEachWork((each) => total(each, 'count')) },
      { title: 'In all', expr: ofEachWork((each) => total(each, 'sum')), look: SECONDS },
      {
        title: 'Mean',
        expr: ofEachWork((each) => `${total(each, 'sum')} / ${total(each, 'count')}`),
        look: SECONDS,
      },
      { title: 'p95', expr: ofEachWork((each) => quantile(0.95, total(each, 'bucket'))), look: SECONDS },
    ],
    sortBy: 'In all',
  },
);

export const timings = [[busy, delay], [durations]];
