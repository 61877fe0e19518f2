import type { RunRecord } from '../../ledger/index.js';
import type { Unquarantined } from '../quarantined.js';
import type { History } from '../runs/windows.js';
import { exampleIn, type Occurrence } from './example.js';

export interface JudgeReport {
  asked: number;
  unanswered: number;
  /** Where it gave no answer, if it ever failed to. */
  occurrence?: Occurrence;
}

/** Runs are pooled until they have this many questions, so that one lost answer is no outage. */
const FEWEST_QUESTIONS = 5;
const LOOK_BACK = 500;

function silenceIn({ summary }: RunRecord): number {
  return summary?.judge ? summary.judge.unanswered / summary.judge.asked : NaN;
}

const asksJudge = (run: RunRecord): boolean => run.summary?.judge !== undefined;

/** How the judge did when it was last asked. Partial runs count, since a silent judge may be what stopped them. */
export function judgeReportOf(
  { ledger, scope, until, runs }: History,
  unquarantined: Unquarantined,
): JudgeReport | undefined {
  const asking = runs.map(({ record }) => unquarantined.run(record)).filter(asksJudge);
  if (asking.length === 0) return undefined;
  const report = { asked: 0, unanswered: 0 };
  let silent: RunRecord | undefined;
  for (const run of asking) {
    report.asked += run.summary?.judge?.asked ?? 0;
    report.unanswered += run.summary?.judge?.unanswered ?? 0;
    if (silenceIn(run) > 0) silent ??= run;
    if (report.asked >= FEWEST_QUESTIONS) break;
  }
  const example =
    silent && exampleIn(ledger, unquarantined, silent, '$.judgeSilent', ({ judgeSilent }) => judgeSilent);
  if (!silent || !example) return report;
  // It began after the last run that was not half as bad.
  const isGood = (run: RunRecord): boolean =>
    run.startTime < silent.startTime && silenceIn(run) < silenceIn(silent) / 2;
  const line = asking.some(isGood)
    ? asking
    : ledger.runs.closedIn(scope.id, until, LOOK_BACK).map(unquarantined.run).filter(asksJudge);
  const good = line.findIndex(isGood);
  const first = (good === -1 ? line.at(-1) : line[good - 1]) ?? silent;
  return { ...report, occurrence: { ...example, since: { first, lastGood: line[good] } } };
}
