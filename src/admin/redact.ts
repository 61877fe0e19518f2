import { summariseTest } from '../history/index.js';
import { eraseOldBytes, type Rewriter, rewriteStoredText, StateError } from '../ledger/index.js';
import { METRICS } from '../metrics/index.js';
import { countOf, flattenTest, type FormatName, type Run } from '../model/index.js';
import { type RedactionOptions, redactRun } from '../model/redact.js';
import type { AdminAction } from './action.js';

/** Codes and digests of our own, which a pattern such as `\d+` must not touch. */
const OWN_FIELDS = new Set(['id', 'outcome', 'result', 'state', 'kind', 'traceId', 'spanId']);
/** Records whose keys are text from a file. */
const NAMED_BY_FILES = new Set(['scores', 'unused']);
const LABELS_FROM_FILES = new Set(
  [...METRICS.values()].flatMap(({ labels }) =>
    labels.filter(({ capped }) => capped).map(({ name }) => name),
  ),
);

function rewriterOf(options: RedactionOptions): Rewriter {
  const redacted = (format: FormatName, contents: Partial<Run>): Run => {
    const run: Run = { format, key: '', completion: 'complete', tests: [], ...contents };
    redactRun(run, options);
    return run;
  };
  const redactText = (explanation: string): string => redacted('testrun', { explanation }).explanation ?? '';
  const other = (value: object): void => {
    const node = value as Record<string, unknown>;
    for (const [field, child] of Object.entries(node)) {
      if (typeof child === 'string' && !OWN_FIELDS.has(field)) node[field] = redactText(child);
      else if (typeof child !== 'object' || child === null) continue;
      else if (NAMED_BY_FILES.has(field))
        node[field] = Object.fromEntries(
          Object.entries(child).map(([name, figure]) => [redactText(name), figure]),
        );
      else other(child);
    }
  };
  return {
    other,
    result(stored, format) {
      const { result, figures } = stored;
      const before = JSON.stringify(result);
      redacted(format, 'id' in result ? { tests: [result] } : { groups: [result] });
      if (!figures || !('id' in result)) return;
      if (stored.hasLostDetail) other(figures);
      // Figures hold cut text, in which a pattern might no longer know its secret.
      else if (JSON.stringify(result) !== before)
        stored.figures = summariseTest(result, flattenTest(result), format);
    },
    header(header) {
      const { summary, ...own } = header as typeof header & { summary?: object };
      const { tests, ...rest } = redacted(header.format, own);
      Object.assign(header, rest);
      if (summary) other(summary);
    },
    labels(metric, labels) {
      for (const { name, values } of METRICS.get(metric)?.labels ?? []) {
        const value = labels[name];
        if (LABELS_FROM_FILES.has(name) && value !== undefined && !values?.includes(value))
          labels[name] = redactText(value);
      }
    },
  };
}

/** Applies today's rules to all that is stored. */
export function redactState(options: RedactionOptions): AdminAction {
  return {
    change(ledger) {
      const { results, runs, series } = rewriteStoredText(ledger, rewriterOf(options));
      return {
        summary: `redact ${countOf(results, 'result')}, ${countOf(runs, 'run')} and the labels of ${series} series`,
        notes: [
          'The state is written anew, so that no old bytes stay in its file or its log.',
          'Backups, result files, spans that were sent and samples that were scraped keep what they have.',
        ],
      };
    },
    finish(ledger) {
      if (eraseOldBytes(ledger)) return;
      throw new StateError(
        'The text is redacted, but a reader such as "backfill" still needs the old bytes. Run this again when it has finished.',
      );
    },
  };
}
