/** What the alerts say of a suite at their default thresholds, for those who read a page or the API. */
import { formatTime } from '../model/index.js';
import { type AlertFinding, SEVERITIES, type Severity } from './alert-finding.js';
import { type DeclineKind, rounded } from './declines/evidence.js';
import { describeDecline } from './declines/words.js';
import { scenarioFindingsOf } from './safety/scenario-findings.js';
import type { ScopeReport } from './scope-report.js';
import type { TroubleName } from './symptoms/troubles.js';
import { DECLINE_THRESHOLDS, FINDING_THRESHOLDS } from './thresholds.js';
import { commitText, counted, percentText, quotedName } from './words.js';

type Finder = (report: ScopeReport, now: number) => AlertFinding[];

const THRESHOLDS = { ...DECLINE_THRESHOLDS, ...FINDING_THRESHOLDS };

const DECLINE_ALERTS: Record<DeclineKind, string> = {
  cache: 'TestrunCacheHitDecline',
  pass_ratio: 'TestrunPassRatioDrop',
  score: 'TestrunScoreDrop',
  latency: 'TestrunLatencyRegression',
  tokens: 'TestrunTokenSurge',
};

function warning(
  alert: string,
  message: string,
  where?: Pick<AlertFinding, 'testKey' | 'runKey'>,
): AlertFinding {
  return { alert, severity: 'warning', message, ...where };
}

/** A share without the quarantined tests. NaN, which passes no comparison, where they have not lowered it. */
function unquarantinedShare({ symptoms }: ScopeReport, trouble: TroubleName): number {
  return symptoms.troubles.find(({ name }) => name === trouble)?.share ?? NaN;
}

const brokenTests: Finder = ({ broken }) =>
  broken
    .filter(({ streak }) => streak >= THRESHOLDS.broken_streak)
    .map(({ count, streak, cause, overflow, firstFailure, examples: [example] }) => {
      const name = quotedName(example?.description ?? { name: '' });
      const who = count === 1 ? `${name} is` : `${name} and ${counted(count - 1, 'other test')} are`;
      const commit = firstFailure?.run.commit;
      const since = commit ? ` since commit ${commitText(commit)}` : '';
      const why = cause && !overflow ? `: ${cause.message}` : '.';
      return warning(
        'TestrunTestNewlyBroken',
        `${who} broken, with ${streak} failures in a row${since}${why}`,
        {
          testKey: example?.key,
        },
      );
    });

const declines: Finder = (report) =>
  report.declines
    .filter(({ alerts }) => alerts)
    .map((decline) =>
      warning(DECLINE_ALERTS[decline.kind], describeDecline(decline), { testKey: decline.culprit?.test.key }),
    );

/** A cache that has only just fallen is the business of its decline. */
const lowReplay: Finder = (report) => {
  const { cache_floor: floor, cache_drop: drop } = THRESHOLDS;
  const [now, before] = [
    report.windows.recent?.cacheRatios.replay,
    report.windows.baseline?.cacheRatios.replay,
  ];
  if (now === undefined || before === undefined || now >= floor || rounded(before - now) - drop > floor - now)
    return [];
  if (report.declines.some(({ kind, alerts }) => kind === 'cache' && alerts)) return [];
  if (1 - unquarantinedShare(report, 'cache_unused') >= floor) return [];
  return [
    warning(
      'TestrunCacheReplayLow',
      `Only ${percentText(now)} of steps are replayed, and ${percentText(before)} were before.`,
    ),
  ];
};

const fallbacks: Finder = (report) => {
  const { recent } = report.windows;
  if (unquarantinedShare(report, 'cache_fallback') <= THRESHOLDS.cache_error_ratio) return [];
  const ratio = recent?.cacheRatios.error ?? 0;
  if (ratio <= THRESHOLDS.cache_error_ratio || (recent?.cache?.fallback ?? 0) < THRESHOLDS.cache_error_steps)
    return [];
  return [
    warning(
      'TestrunCacheErrorRatioHigh',
      `${percentText(ratio)} of steps tried the cache and fell back to the agent.`,
    ),
  ];
};

const moreFlaky: Finder = ({ scope, windows, tests: { inState, flakyBefore } }) => {
  const least = Math.max(flakyBefore + THRESHOLDS.flaky_increase, flakyBefore * THRESHOLDS.flaky_factor);
  const hasBaseline =
    scope.labels.format !== 'halos' && (windows.baseline?.runs ?? 0) >= THRESHOLDS.baseline_runs;
  if (!hasBaseline || inState.flaky < least) return [];
  return [
    warning(
      'TestrunFlakyTestsIncreased',
      `${counted(inState.flaky, 'test')} are flaky, up from ${flakyBefore}.`,
    ),
  ];
};

const blocked: Finder = (report) => {
  const { scope, windows } = report;
  if (unquarantinedShare(report, 'blocked') <= THRESHOLDS.blocked_ratio) return [];
  const ratio = windows.recent?.blockedRatio ?? 0;
  if (scope.labels.format === 'halos' || ratio <= THRESHOLDS.blocked_ratio) return [];
  return [
    warning('TestrunBlockedShareHigh', `${percentText(ratio)} of tests were blocked in the recent runs.`),
  ];
};

const overdue: Finder = ({ lastRunEnd, expectedIntervalMs }, now) => {
  if (lastRunEnd === undefined || expectedIntervalMs === undefined) return [];
  if (now - lastRunEnd <= expectedIntervalMs * THRESHOLDS.overdue_factor) return [];
  const due = formatTime(lastRunEnd + expectedIntervalMs);
  return [warning('TestrunRunsOverdue', `A run is overdue: the next was expected by ${due}.`)];
};

const stoppedEarly: Finder = ({ runs: [run] }) => {
  const reason = run?.record.header.stoppedEarly;
  const why = reason === undefined ? run?.summary.cutShort : `The reason is ${reason.replaceAll('_', ' ')}.`;
  if (why === undefined) return [];
  return [
    warning('TestrunRunStoppedEarly', `The newest run stopped early. ${why}`, { runKey: run?.record.key }),
  ];
};

const silentJudge: Finder = ({ symptoms: { judge } }) => {
  if (!judge || judge.unanswered < judge.asked * THRESHOLDS.judge_unanswered) return [];
  const message = `The judge gave no answer for ${judge.unanswered} of ${counted(judge.asked, 'step')}.`;
  return [warning('TestrunJudgeNotAnswering', message, { testKey: judge.occurrence?.test.key })];
};

const promotedFailures: Finder = ({ symptoms }) =>
  symptoms.promotedFailures.map(({ test, streak }) => {
    const message = `The promoted case "${test.description.name}" has failed in its last ${streak === 1 ? 'run' : `${streak} runs`}.`;
    return warning('TestrunPromotedTestFailing', message, { testKey: test.key });
  });

const siteErrors: Finder = ({ symptoms }) =>
  symptoms.siteErrors.map(({ event, level, before, test }) => {
    const [now, was] = [level, before].map((figure) => Number(figure.toPrecision(2)));
    const message = `A passing test now meets ${now} ${event.replaceAll('_', ' ')}s, up from ${was}.`;
    return warning('TestrunSiteErrorsRising', message, { testKey: test.key });
  });

const scenarios: Finder = (report) => report.scenarios.flatMap(scenarioFindingsOf);

const FINDERS = [
  overdue,
  brokenTests,
  promotedFailures,
  scenarios,
  declines,
  stoppedEarly,
  silentJudge,
  lowReplay,
  fallbacks,
  moreFlaky,
  blocked,
  siteErrors,
];

/** The worst first. As with the alerts, only the default branch has any. */
export function findingsOf(report: ScopeReport, now: number): AlertFinding[] {
  if (report.scope.labels.ref_kind !== 'default') return [];
  return FINDERS.flatMap((find) => find(report, now)).sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}

/** Orders suites by their findings: one critical outweighs any number of warnings. */
export function byFindings(a: readonly AlertFinding[], b: readonly AlertFinding[]): number {
  const count = (findings: readonly AlertFinding[], severity: Severity): number =>
    findings.filter((finding) => finding.severity === severity).length;
  return SEVERITIES.map((severity) => count(b, severity) - count(a, severity)).find(Boolean) ?? 0;
}
