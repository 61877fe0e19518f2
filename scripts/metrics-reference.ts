import { SECTIONS } from '../src/metrics/catalogue.js';
import type { Label, Metric, Section } from '../src/metrics/metric.js';

const LINE_LENGTH = 120;

const INTRO = `# Metrics

<!-- Generated from the catalogue in src/metrics by \`npm run generate\`. -->

This page lists every metric on \`/metrics\`. After one run of the suite \`shop\`, in which 38 tests passed and 2 failed,
the exporter serves lines like these:

\`\`\`text
testrun_tests_total{suite="shop",format="junit",ref_kind="default",outcome="passed"} 38
testrun_tests_total{suite="shop",format="junit",ref_kind="default",outcome="failed"} 2
testrun_pass_ratio{suite="shop",format="junit",ref_kind="default",window="last"} 0.95
\`\`\`

The counter adds up every result that was ever recorded. The gauge describes the latest runs, and stays as it is until
the next run. This query finds the suites in which fewer than 90% of the recent tests passed:

\`\`\`promql
testrun_pass_ratio{ref_kind="default", window="recent"} < 0.9
\`\`\`

The [glossary](glossary.md) defines words such as run, case and replay.

## How to read the list

Every metric about results has these labels, and any that you [configure](configuration.md). Each entry below lists only
its further labels.

| Label | Value |
| --- | --- |
| \`suite\` | The suite's name, which is usually that of the watched folder |
| \`format\` | The kind of report, such as \`junit\` or \`playwright\` |
| \`ref_kind\` | \`other\` if the run is known to be off the default branch, and \`default\` otherwise |

- Times are in seconds and sizes in bytes. A share, such as a pass ratio, runs from 0 to 1.
- A figure with no data has no series. A suite that reports no tokens has no token metrics.
- The counters of results are stored, so a restart does not reset them.
- A counter with a fixed list of values, such as the outcomes, starts at zero for all of them together.
- A label marked † takes its text from your reports, and is \`unspecified\` if a report gives none. It can have up to
  \`metrics.label_value_limit\` values. Further ones are counted under \`__other__\`.
- \`trace_id\` and \`span_id\` lead [from a figure to its span](trends.md#from-a-figure-to-its-span).
- A label set that records nothing for \`metrics.idle_after\` leaves \`/metrics\`. It returns with its totals.
- A scraper that asks for OpenMetrics gets the same samples, with exemplars that link to spans.

## Stability

Each metric is marked stable or experimental. Later versions keep the name, type and labels of both kinds, so your
queries keep working.

- **Stable:** the meaning stays too. A value changes only if it was wrong, and the changelog then says so. The bundled
  alerts read only stable metrics.
- **Experimental:** a later version may work the figure out in another way, or list more or fewer series. Check any
  threshold that you set on one when you upgrade.
`;

const OUTCOME_TABLE = `## Outcomes

| \`outcome\` | Meaning | In the pass ratio |
| --- | --- | --- |
| \`passed\` | The test passed, perhaps after a retry | As a pass |
| \`failed\` | The test found a fault | As a failure |
| \`errored\` | The test broke before it could decide | As a failure |
| \`incomplete\` | It never finished, or its status is not known | As a failure |
| \`near\` | A safety clip was a near miss | As a failure |
| \`blocked\` | Something else, such as a CAPTCHA, stood in the way | Left out |
| \`skipped\` | The test did not run | Left out |

A run takes its worst test's outcome. From worst to best: failed, errored, incomplete, near, blocked, passed, skipped.
`;

/** Breaks a paragraph at spaces, for those who read the page as text. */
function wrap(text: string, indent = ''): string {
  const line = new RegExp(`\\S.{0,${LINE_LENGTH - indent.length - 1}}(?= |$)|\\S+`, 'g');
  return (text.match(line) ?? []).map((each) => indent + each).join('\n');
}

function describeLabel({ name, values, capped }: Label): string {
  const listed = values && name !== 'outcome' && name !== 'window' ? ` (${values.join(', ')})` : '';
  return `\`${name}\`${capped ? '†' : ''}${listed}`;
}

function describeMetric({ name, type, stability, help, labels, buckets }: Metric): string {
  const range = buckets ? ` The buckets run from ${buckets[0] ?? 0} to ${buckets.at(-1) ?? 0}.` : '';
  const lines = [
    `- **\`${name}\`** (${type}, ${stability})`,
    wrap(help.replace(/__other__|testrun_\w+/g, '`$&`') + range, '  '),
  ];
  if (labels.length > 0) lines.push(wrap(`Labels: ${labels.map(describeLabel).join(', ')}`, '  '));
  return lines.join('\\\n');
}

function describeSection({ title, intro, metrics }: Section): string {
  const list = Object.values(metrics).map(describeMetric).join('\n');
  return `${[`## ${title}`, ...(intro ? [wrap(intro)] : []), list].join('\n\n')}\n`;
}

/** The text of docs/metrics.md. */
export function metricsReference(): string {
  return [INTRO, OUTCOME_TABLE, ...SECTIONS.map(describeSection)].join('\n');
}
