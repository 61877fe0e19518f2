import { keyOf, type Test, UnreadableError, type Usage } from '../../model/index.js';
import type { FormatOptions } from '../format.js';
import { asCount, asText, type JsonObject } from '../support/json.js';
import { artifactOf, attributesOf, someOf } from '../support/values.js';
import { readProfile, readStep, type TestContext } from './step.js';
import { camelCased, type Faults, outcomeOf, statusOf } from './values.js';

export interface ReportContext {
  /** Stands in for a missing start time in the execution key. */
  reportId: string;
  outDirectory: string;
  options: FormatOptions;
}

function usageOf(value: unknown): Usage[] | undefined {
  const metrics = camelCased(value);
  if (!metrics) return undefined;
  return [
    {
      inputTokens: asCount(metrics.promptTokens) ?? 0,
      cachedInputTokens: asCount(metrics.anthropicCachedInputTokens) ?? 0,
      outputTokens: asCount(metrics.completionTokens) ?? 0,
    },
  ];
}

function viewportOf(value: unknown): string | undefined {
  const viewport = camelCased(value);
  const [width, height] = [asCount(viewport?.width) ?? 0, asCount(viewport?.height) ?? 0];
  return width + height > 0 ? `${width}x${height}` : undefined;
}

export function isPending(raw: JsonObject): boolean {
  return statusOf(raw.status) === 'pending';
}

export function readTest(raw: JsonObject, report: ReportContext, faults: Faults): Test {
  const id = asText(raw.id);
  if (id === undefined) throw new UnreadableError('invalid', 'it has no id');
  const context: TestContext = { outDirectory: report.outDirectory, faults, secrets: [] };
  const caseId = asText(raw.testCaseId);
  const platform = asText(raw.platform);
  const viewport = viewportOf(raw.viewport);
  const startTime = faults.time(raw.startTime, 'startTime');
  const outcome = outcomeOf(statusOf(raw.status));
  const effort = readProfile(raw, faults);
  const target = camelCased(raw.platformConfig);
  const steps = faults
    .objects(raw.steps, 'steps')
    // What a running test has yet to do is no result, even if the run is then abandoned.
    .filter((step) => !(isPending(raw) && isPending(step)))
    .map((step, index) => readStep(step, index, context));
  return {
    key: keyOf('testpilot', id, platform, viewport, startTime ?? report.reportId),
    id: report.options.trackTestsBy === 'test_case_id' ? (caseId ?? id) : id,
    name: asText(raw.title) ?? id,
    outcome,
    flaky: outcome === 'passed' && (effort.attempts ?? 1) > 1,
    reason:
      outcome === 'passed'
        ? undefined
        : steps.find((step) => step.outcome !== 'passed' && step.reason)?.reason,
    platform,
    viewport,
    startTime,
    ...effort,
    explanation: asText(raw.explanation),
    cacheSource: asText(raw.cacheSourceId),
    usage: usageOf(raw.llmMetrics),
    secrets: someOf(context.secrets),
    privateText: someOf([asText(raw.context)]),
    attributes: attributesOf({
      'testrun.testpilot.test.id': id,
      'testrun.testpilot.test_case.id': caseId,
      'testrun.target.url': asText(target?.url),
      'testrun.target.android_package': asText(target?.androidPkg),
    }),
    artifacts: someOf([
      artifactOf('video', asText(raw.videoUrl), report.outDirectory),
      artifactOf('log', asText(raw.logUrl), report.outDirectory),
    ]),
    steps: someOf(steps),
  };
}
