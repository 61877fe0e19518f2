import { type Attributes, endOf, keyOf, type Outcome, type Run, type Test } from '../../model/index.js';
import { asNumber, asObject, asObjects, asText, type JsonObject } from '../support/json.js';
import { secretsIn } from '../support/private-text.js';
import type { SourceFile } from '../support/source-file.js';
import { asTime, attributesOf } from '../support/values.js';
import type { LogContext } from './sample.js';
import { messageOfError, msBetween } from './values.js';

/** `success` is missing because it says that the run ended, not that its samples passed. */
const UNFINISHED_OUTCOMES = new Map<unknown, Outcome>([
  ['cancelled', 'incomplete'],
  ['error', 'errored'],
]);
const METRIC_NAME = /^[\w./-]{1,64}$/;
const MOST_METRICS = 32;

/** Not from `eval_id`, which Inspect makes up for an older log when it converts one. */
export function contextOf(header: JsonObject, file: SourceFile): LogContext {
  const spec = asObject(header.eval) ?? {};
  const ids = [asText(spec.run_id), asText(spec.task_id), asTime(spec.created)];
  const place = ids.every((part) => part === undefined) ? [file.path, file.mtimeMs] : [];
  return { spec, runKey: keyOf('inspect', ...ids, asText(spec.task), asText(spec.model), ...place) };
}

/** Inspect's own figures for the run, such as accuracy and its standard error. */
function metricsOf(results: unknown): Attributes {
  const metrics = asObjects(asObject(results)?.scores).flatMap((score) =>
    Object.entries(asObject(score.metrics) ?? {}).flatMap(([metric, given]) => {
      const name = [score.name, score.reducer, metric].flatMap((part) => asText(part) ?? []).join('.');
      const value = asNumber(asObject(given)?.value);
      return value !== undefined && METRIC_NAME.test(name)
        ? [[`testrun.inspect.metric.${name}`, value] as const]
        : [];
    }),
  );
  return Object.fromEntries(metrics.slice(0, MOST_METRICS));
}

function explanationOf(header: JsonObject, tests: Test[]): string | undefined {
  const message = messageOfError(header.error);
  if (tests.length === 0) return message ?? 'The log holds no samples.';
  // It repeats a sample's error, and only that sample knows which prompts to scrub from it.
  return tests.some(({ outcome }) => outcome === 'errored') ? message?.match(/^[\w.]+(?=\()/)?.[0] : message;
}

/** The log's own end is cut to a whole second, and so can lie before that of its last sample. */
function endOfRun(stats: JsonObject | undefined, tests: Test[]): number | undefined {
  const stated = asTime(stats?.completed_at);
  return stated && tests.reduce((end, test) => Math.max(end, endOf(test)), stated);
}

export function runOf(
  header: JsonObject,
  { spec, runKey }: LogContext,
  tests: Test[],
  lostSome: boolean,
): Run {
  const stats = asObject(header.stats);
  const task = asText(spec.task);
  const commit = asText(asObject(spec.revision)?.commit);
  const startTime = asTime(stats?.started_at) ?? asTime(spec.created);
  const cutShort = UNFINISHED_OUTCOMES.get(header.status);
  const hasEnded = header.status === 'success' || cutShort !== undefined;
  return {
    format: 'inspect',
    key: runKey,
    id: asText(spec.eval_id) ?? asText(spec.task_id),
    name: task,
    completion: hasEnded ? 'complete' : 'partial',
    outcome: cutShort ?? (hasEnded && lostSome ? 'incomplete' : undefined),
    stoppedEarly: cutShort && asText(header.status),
    explanation: hasEnded ? explanationOf(header, tests) : undefined,
    benchmark: task === undefined ? undefined : { name: task },
    ci: commit === undefined ? undefined : { commit },
    startTime,
    durationMs: hasEnded ? msBetween(startTime, endOfRun(stats, tests)) : undefined,
    attributes: attributesOf({
      'testrun.inspect.run.id': asText(spec.run_id),
      'testrun.inspect.task.id': asText(spec.task_id),
      'testrun.inspect.dataset': asText(asObject(spec.dataset)?.name),
      'testrun.inspect.version': asText(asObject(spec.packages)?.inspect_ai),
      ...metricsOf(header.results),
    }),
    secrets: secretsIn([spec.model_args, spec.task_args, spec.model_generate_config]),
    tests,
  };
}
