import { DECLINE_SECTION } from './declines/catalogue.js';
import { EVALUATION_SECTIONS } from './evaluation/catalogue.js';
import { HEALTH_SECTION } from './health.js';
import type { Metric, Sample, Section } from './metric.js';
import { RESULT_SECTIONS } from './results/catalogue.js';
import { SAFETY_SECTIONS } from './safety/catalogue.js';
import { TREND_SECTIONS } from './trends/catalogue.js';

const SCOPED_SECTIONS = [
  ...RESULT_SECTIONS,
  ...TREND_SECTIONS,
  DECLINE_SECTION,
  ...EVALUATION_SECTIONS,
  ...SAFETY_SECTIONS,
];

/** Every metric, declared once. The page, the reference and the dashboard checks all read this. */
export const SECTIONS: readonly Section[] = [...SCOPED_SECTIONS, HEALTH_SECTION];

export const METRICS: ReadonlyMap<string, Metric> = new Map(
  SECTIONS.flatMap((section) => Object.values(section.metrics)).map((metric) => [metric.name, metric]),
);

/**
 * Ours and Prometheus's, which a user's label may not shadow. The list never grows, since a config that worked must
 * go on working: where a later label has the name of a user's, `ownLabelsOf` renames ours.
 */
const RESERVED_LABELS: ReadonlySet<string> = new Set(
  `suite format ref_kind job instance le quantile alertname severity outcome reason platform step_type execution_mode
   action tool cache_status token_type model label age_when_recorded window trace_id span_id branch commit test_id test
   viewport configuration step state step_number score event kind verdict check_type priority result test_group benchmark
   benchmark_environment benchmark_instance agent_name agent_version test_category dataset scenario scoring mode banner
   class`.split(/\s+/),
);

/** A sample's labels, with `exported_` before any that its scope has too, as Prometheus does for a target's. */
export function ownLabelsOf(
  { labels }: Pick<Sample, 'labels'>,
  scopeLabels: Record<string, string>,
): Record<string, string> {
  const clashes = (name: string): boolean => Object.hasOwn(scopeLabels, name);
  if (!Object.keys(labels).some(clashes)) return labels;
  return Object.fromEntries(
    Object.entries(labels).map(([name, value]) => [clashes(name) ? `exported_${name}` : name, value]),
  );
}

const LABEL_NAME = /^(?!__)[a-zA-Z_]\w*$/;

/** Why a user's label cannot have this name, if it cannot. */
export function labelNameFault(name: string): string | undefined {
  if (!LABEL_NAME.test(name))
    return `"${name}" is not a label name: use letters, digits and _, and start with a letter`;
  return RESERVED_LABELS.has(name) ? `the label "${name}" is reserved; choose another name` : undefined;
}
