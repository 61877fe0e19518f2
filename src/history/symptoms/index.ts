import type { History } from '../runs/windows.js';
import { type JudgeReport, judgeReportOf } from './judge.js';
import { type PromotedFailure, promotedFailuresOf, type PromotedOptions } from './promoted.js';
import { type SiteErrorRise, siteErrorRisesOf } from './site-errors.js';

export type { Occurrence } from './example.js';

/** Trouble that no pass ratio would show. */
export interface SymptomsReport {
  judge?: JudgeReport;
  promotedFailures: PromotedFailure[];
  siteErrors: SiteErrorRise[];
}

/** Other branches share a scope but no history, so only the default one has any. */
export function symptomsReportOf(history: History, options: PromotedOptions): SymptomsReport {
  if (history.scope.labels.ref_kind !== 'default') return { promotedFailures: [], siteErrors: [] };
  return {
    judge: judgeReportOf(history),
    promotedFailures: promotedFailuresOf(history, options),
    siteErrors: siteErrorRisesOf(history),
  };
}
