import { countCacheStep, decidingErrorOf, emptyCacheCounts, sumOf } from '../history/index.js';
import type { RunRecord, ScopeLabels } from '../ledger/index.js';
import {
  allSteps,
  didRun,
  formatDuration,
  formatTime,
  type Group,
  OUTCOMES,
  type Run,
  type Step,
  type Test,
} from '../model/index.js';

function oneLine(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > 160 ? `${line.slice(0, 159)}…` : line;
}

function ratio(part: number, whole: number): string {
  return whole === 0 ? 'none' : `${((100 * part) / whole).toFixed(1)}% (${part}/${whole})`;
}

function describeTest(test: Test): string[] {
  const duration = test.durationMs === undefined ? '' : formatDuration(test.durationMs);
  const name = oneLine(test.clip ? `${test.group ?? test.clip.scenario} / ${test.name}` : test.name);
  const notes = [test.platform, test.viewport, test.flaky ? 'flaky' : undefined].filter(Boolean).join(', ');
  const line = `  ${test.outcome.padEnd(10)} ${duration.padStart(11)}  ${name}${notes && ` [${notes}]`}`;
  if (test.outcome === 'passed') return [line];
  const error = test.clip ? undefined : decidingErrorOf(test);
  const message = error?.message ?? test.explanation ?? error?.reason ?? test.reason;
  const cause = error?.step === undefined ? message : `${error.step}: ${message ?? test.outcome}`;
  return cause === undefined ? [line] : [line, `${' '.repeat(28)}${oneLine(cause)}`];
}

/** Only a group with something to say: a scenario that cannot be trusted may hold nothing but passes. */
function describeGroup({ name, outcome, explanation }: Group): string[] {
  return explanation === undefined
    ? []
    : [`  ${(outcome ?? 'note').padEnd(22)}  ${oneLine(name)}: ${oneLine(explanation)}`];
}

function describeCache(steps: readonly Step[]): string | undefined {
  const cache = emptyCacheCounts();
  for (const step of steps) {
    if (step.cache) countCacheStep(cache, step.cache, didRun(step));
  }
  if (cache.steps === 0) return undefined;
  return `Cache: hit ratio ${ratio(cache.used, cache.eligible)}, replay ratio ${ratio(cache.replayed, cache.reached)}, error ratio ${ratio(cache.fallback, cache.steps)}`;
}

function describeTotals({ tests, pendingTests }: Run): (string | undefined)[] {
  const counts = OUTCOMES.map(
    (outcome) => [outcome, tests.filter((test) => test.outcome === outcome).length] as const,
  )
    .filter(([, count]) => count > 0)
    .map(([outcome, count]) => `${count} ${outcome}`);
  const steps = tests.flatMap((test) => (test.clip ? [] : allSteps(test.steps)));
  const actions = sumOf([...tests, ...steps], (holder) => holder.actions?.length) ?? 0;
  const usage = tests.flatMap((test) => test.usage ?? []);
  const [input, output, cost] = (['inputTokens', 'outputTokens', 'costUsd'] as const).map((field) =>
    sumOf(usage, (entry) => entry[field]),
  );
  const used = [
    (input ?? output) !== undefined && `${input ?? 0} in, ${output ?? 0} out`,
    cost !== undefined && `$${cost.toFixed(4)}`,
  ].filter(Boolean);
  return [
    `Tests: ${tests.length}${counts.length > 0 ? ` (${counts.join(', ')})` : ''}${pendingTests ? `, and ${pendingTests.length} still running` : ''}`,
    steps.length + actions > 0 ? `Steps: ${steps.length}, actions: ${actions}` : undefined,
    describeCache(steps),
    used.length > 0 ? `Tokens: ${used.join(', ')}` : undefined,
  ];
}

/** The lines of a run for people: what it is, each test with the cause of any failure, and the totals. */
export function describeRun(run: Run, record: RunRecord, labels: ScopeLabels): string[] {
  const { format, ...shown } = labels;
  const title = [run.name, run.runId ?? run.id].filter(Boolean).join(', ');
  const length = run.durationMs === undefined ? '' : `, took ${formatDuration(run.durationMs)}`;
  const header = [
    Object.entries(shown)
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
      .join(' '),
    `Started ${formatTime(record.startTime)}${run.timeEstimated ? ' (estimated)' : ''}${length}; trace ${record.trace.traceId}`,
    run.explanation && oneLine(run.explanation),
  ];
  const indent = (lines: (string | undefined)[]): string[] =>
    lines.flatMap((line) => (line ? [`  ${line}`] : []));
  return [
    `${format} run${title && ` (${oneLine(title)})`}: ${record.outcome ?? 'not finished'}`,
    ...indent(header),
    '',
    ...(run.groups ?? []).flatMap(describeGroup),
    ...run.tests.flatMap(describeTest),
    '',
    ...indent(describeTotals(run)),
    '',
  ];
}
