import type { Exemplar } from '../ledger/index.js';
import type { Metric, Sample } from './metric.js';

/** One writer serves both dialects, so they cannot give different samples. */
export type Dialect = 'prometheus' | 'openmetrics';

export const CONTENT_TYPES: Record<Dialect, string> = {
  prometheus: 'text/plain; version=0.0.4; charset=utf-8',
  openmetrics: 'application/openmetrics-text; version=1.0.0; charset=utf-8',
};

export const OPENMETRICS_END = '# EOF\n';

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '"': '\\"' };

const IN_LABEL = /[\\\n"]/;
const IN_PROMETHEUS_HELP = /[\\\n]/;

function escape(text: string, characters: RegExp): string {
  if (!characters.test(text)) return text;
  return text.replace(new RegExp(characters, 'g'), (character) => ESCAPES[character] ?? character);
}

/** `a="1",b="2"`. An empty value is left out, since Prometheus takes it as no label. */
export function writeLabels(labels: Record<string, string>): string {
  let text = '';
  for (const name in labels) {
    const value = labels[name];
    if (value) text += `${text && ','}${name}="${escape(value, IN_LABEL)}"`;
  }
  return text;
}

export function writeHeader({ name, type, help }: Metric, dialect: Dialect): string {
  const isOpenMetrics = dialect === 'openmetrics';
  const family = isOpenMetrics && type === 'counter' ? name.replace(/_total$/, '') : name;
  return `# HELP ${family} ${escape(help, isOpenMetrics ? IN_LABEL : IN_PROMETHEUS_HELP)}\n# TYPE ${family} ${type}\n`;
}

function writeExemplar(exemplar: Exemplar | undefined): string {
  if (!exemplar) return '';
  const [traceId, spanId, value, time] = exemplar;
  return ` # {trace_id="${traceId}",span_id="${spanId}"} ${value} ${(time / 1000).toFixed(3)}`;
}

export interface WriteOptions {
  /** Written by `writeLabels`; they come before the sample's own. */
  commonLabels?: string;
  withExemplars?: boolean;
  /** Epoch milliseconds, for OpenMetrics history. A scraped sample has none. */
  time?: number;
}

export function writeSample(
  sample: Sample,
  { commonLabels = '', withExemplars, time }: WriteOptions,
): string {
  const { metric, values } = sample;
  const exemplars = withExemplars ? sample.exemplars : undefined;
  const own = writeLabels(sample.labels);
  const labels = commonLabels && own ? `${commonLabels},${own}` : commonLabels + own;
  const braced = labels && `{${labels}}`;
  const stamp = time === undefined ? '' : ` ${(time / 1000).toFixed(3)}`;
  if (!metric.buckets)
    return `${metric.name}${braced} ${values[0] ?? 0}${stamp}${writeExemplar(exemplars?.[0])}\n`;
  let text = '';
  let count = 0;
  for (const [index, bound] of [...metric.buckets, '+Inf'].entries()) {
    count += values[index + 1] ?? 0;
    text += `${metric.name}_bucket{${labels && `${labels},`}le="${bound}"} ${count}${stamp}${writeExemplar(exemplars?.[index + 1])}\n`;
  }
  return `${text}${metric.name}_sum${braced} ${values[0] ?? 0}${stamp}\n${metric.name}_count${braced} ${count}${stamp}\n`;
}

/** The samples of each metric as text, without headers. */
export function writeByMetric(samples: Iterable<Sample>, options: WriteOptions): Map<Metric, string> {
  const texts = new Map<Metric, string>();
  for (const sample of samples)
    texts.set(sample.metric, (texts.get(sample.metric) ?? '') + writeSample(sample, options));
  return texts;
}

/** The dialect that an Accept header prefers. */
export function negotiate(accept: string | undefined): Dialect {
  const quality = (type: string): number => {
    const matching = (accept ?? '').split(',').filter((range) => range.trim().toLowerCase().startsWith(type));
    return Math.max(0, ...matching.map((range) => Number(/;\s*q=([\d.]+)/.exec(range)?.[1] ?? 1)));
  };
  const openMetrics = quality('application/openmetrics-text');
  return openMetrics > 0 && openMetrics >= quality('text/plain') ? 'openmetrics' : 'prometheus';
}
