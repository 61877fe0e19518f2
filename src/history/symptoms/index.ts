import type { Unquarantined } from '../quarantined.js';
import type { History } from '../runs/windows.js';
import { type JudgeReport, judgeReportOf } from './judge.js';
import { type PromotedFailure, promotedFailuresOf, type PromotedOptions } from './promoted.js';
import { type SiteErrorRise, siteErrorRisesOf } from './site-errors.js';
import { type Trouble, troublesOf } from './troubles.js';

export type { Occurrence } from './example.js';
export { TROUBLES } from './troubles.js';

/** Trouble that no pass ratio would show. Quarantined tests play no part in it. */
export interface SymptomsReport {
  judge?: JudgeReport;
  promotedFailures: PromotedFailure[];
  siteErrors: SiteErrorRise[];
  troubles: Trouble[];
}

/** Other branches share a scope but no history, so only the default one has any. */
export function symptomsReportOf(
  history: History,
  unquarantined: Unquarantined,
  options: PromotedOptions,
): SymptomsReport {
  if (history.scope.labels.ref_kind !== 'default')
    return { promotedFailures: [], siteErrors: [], troubles: [] };
  return {
    judge: judgeReportOf(history, unquarantined),
    promotedFailures: promotedFailuresOf(history, options),
    siteErrors: siteErrorRisesOf(history, unquarantined),
    troubles: troublesOf(history, unquarantined),
  };
}
