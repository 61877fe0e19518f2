import type { RunDocument, RunSummary } from '../ledger/index.js';
import {
  type Attributes,
  type Ci,
  countOf,
  countOutcomes,
  endOf,
  type Group,
  type Outcome,
  OUTCOMES,
} from '../model/index.js';
import { finishSpan, type SpanContext, startSpan } from './base-span.js';
import { describeRunEvaluation } from './evaluation.js';
import { setAttribute, type Span } from './span.js';

const RUN_STATUS: Record<Outcome, string> = {
  passed: 'success',
  failed: 'failure',
  errored: 'failure',
  near: 'failure',
  incomplete: 'aborted',
  blocked: 'aborted',
  skipped: 'skipped',
};

function setCi(attributes: Attributes, ci: Ci): void {
  setAttribute(attributes, 'testrun.ci.provider', ci.provider);
  setAttribute(attributes, 'cicd.pipeline.name', ci.pipelineName);
  setAttribute(attributes, 'cicd.pipeline.run.id', ci.pipelineId);
  setAttribute(attributes, 'cicd.pipeline.task.run.url.full', ci.jobUrl);
  setAttribute(attributes, 'vcs.repository.url.full', ci.repositoryUrl);
  setAttribute(attributes, 'vcs.ref.head.name', ci.branch);
  setAttribute(attributes, 'vcs.ref.head.revision', ci.commit);
}

function setSummary(attributes: Attributes, { tests, flaky, cache }: RunSummary): void {
  for (const outcome of OUTCOMES) attributes[`testrun.run.tests.${outcome}`] = tests[outcome];
  attributes['testrun.run.tests.flaky'] = flaky;
  if (cache?.eligible) attributes['testrun.cache.hit_ratio'] = cache.used / cache.eligible;
  if (cache?.reached) attributes['testrun.cache.replay_ratio'] = cache.replayed / cache.reached;
}

function explain({ explanation, summary, outcome }: RunDocument): string | undefined {
  if (!summary || outcome === 'passed') return explanation;
  const total = countOutcomes(summary.tests);
  const counts = OUTCOMES.filter((each) => each !== 'passed' && summary.tests[each] > 0)
    .reverse()
    .map((each) => `${summary.tests[each]} ${each}`);
  const tests = countOf(total, 'test');
  const tally = total === 0 ? 'It has no tests.' : counts.length > 0 && `Of ${tests}: ${counts.join(', ')}.`;
  return [explanation, summary.cutShort, tally].filter(Boolean).join(' ') || undefined;
}

/** The root of a run's trace, or of a continuation of it. */
export function runSpan(run: RunDocument, context: SpanContext): Span {
  const { kind, labels } = context.envelope;
  const { startTime, summary } = run;
  // The suite keeps span names few; a report's own title may hold a date or a build number.
  const name = kind === 'run' ? `run ${labels.suite}` : `run ${labels.suite} (continued)`;
  const outline = { kind, name, index: 0, startTime, endTime: startTime + run.durationMs };
  const timeEstimated = run.timeEstimated ?? (summary && summary.durationMs === undefined);
  const span = startSpan(outline, { ...run, timeEstimated, explanation: explain(run) }, context);
  const { attributes } = span;
  setAttribute(attributes, 'test.suite.run.status', run.outcome && RUN_STATUS[run.outcome]);
  setAttribute(attributes, 'testrun.run.id', run.runId ?? run.id);
  setAttribute(attributes, 'testrun.run.name', run.name);
  setAttribute(attributes, 'testrun.run.shard', run.shard?.name);
  setAttribute(attributes, 'testrun.run.shards', run.shard?.total);
  setAttribute(attributes, 'testrun.run.stopped_early', run.stoppedEarly);
  if (run.ci) setCi(attributes, run.ci);
  if (summary) setSummary(attributes, summary);
  describeRunEvaluation(span, run);
  return finishSpan(span, run, context.options);
}

export function groupSpan(group: Group, context: SpanContext): Span {
  const kind = group.scenario ? 'scenario' : 'group';
  const outline = {
    kind,
    name: group.name,
    index: 0,
    startTime: group.startTime ?? 0,
    endTime: endOf(group),
  };
  const span = startSpan(outline, group, context);
  setAttribute(span.attributes, 'testrun.scenario.name', group.scenario?.name);
  return finishSpan(span, group, context.options);
}
