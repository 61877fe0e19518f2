import { basename, dirname } from 'node:path';
import { asArray, asObject, asText, type JsonObject } from '../support/json.js';
import type { SourceFile } from '../support/source-file.js';
import { camelCased } from './values.js';

export const RESULTS_FOLDER = '.internal';

export const AGGREGATE_NAME = /^reports?\.json$/;
const OWN_ID = /^tp(report|test)_/;
const OWN_TEXT =
  /"tp(report|test)_|"(statusSummary|status_summary|executionMode|execution_mode|llmMetrics|llm_metrics)"/;

/** Where a file lies in `<out>/.internal/<report-id>/<test-id>/results.json`, if it does. */
export function outputFolderOf(file: SourceFile): { outDirectory: string; reportId: string } | undefined {
  const reportDirectory = dirname(file.directory);
  const internal = dirname(reportDirectory);
  if (basename(internal) !== RESULTS_FOLDER || file.name !== 'results.json') return undefined;
  return { outDirectory: dirname(internal), reportId: basename(reportDirectory) };
}

/** For a file that does not parse. One with the aggregate's name must not be plainly another tool's. */
export function looksLikeTestPilot(file: SourceFile): boolean {
  if (outputFolderOf(file)) return true;
  if (file.syntax() === 'json' && OWN_TEXT.test(file.head())) return true;
  return AGGREGATE_NAME.test(file.name);
}

function hasOwnStatus({ status }: JsonObject): boolean {
  return Number.isInteger(status) || (typeof status === 'string' && /^(STATUS_\w+|\d)$/.test(status));
}

export function isTest(test: JsonObject | undefined): boolean {
  const id = asText(test?.id);
  if (!test || id === undefined) return false;
  return id.startsWith('tptest_') || (hasOwnStatus(test) && Array.isArray(test.steps));
}

export function isReport(report: JsonObject): boolean {
  if (OWN_ID.exec(asText(report.id) ?? '')?.[1] === 'report') return true;
  if (!Array.isArray(report.tests) || 'testrun' in report) return false;
  const hasHeader =
    'id' in report && typeof report.startTime === 'string' && typeof report.duration === 'string';
  const tests = asArray(report.tests);
  if (tests.length === 0) return hasHeader;
  return tests.some((test) => isTest(camelCased(test)) || (hasHeader && hasOwnStatus(asObject(test) ?? {})));
}
