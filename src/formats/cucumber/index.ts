import type { Run } from '../../model/index.js';
import type { Format, ReadContext, Reading } from '../format.js';
import { recogniseJson } from '../support/meant-as-json.js';
import { reportFinder } from '../support/report-finder.js';
import type { SourceFile } from '../support/source-file.js';
import { isTwinOf, REPORT_KIND_ATTRIBUTE, sketchOf, TwinFinder } from '../support/twins.js';
import { looksLikeJsonReport, readJsonReport } from './json.js';
import { looksLikeMessages, readMessages } from './messages.js';

function read(file: SourceFile, { options }: ReadContext): Reading | undefined {
  if (looksLikeMessages(file)) return readMessages(file, options);
  return /^\s*\[/.test(file.head()) ? readJsonReport(file) : undefined;
}

function kindOf({ format, attributes }: Run): unknown {
  return format === 'cucumber' ? attributes?.[REPORT_KIND_ATTRIBUTE] : format;
}

/** From the poorest. */
const KINDS: unknown[] = ['junit', 'ctrf', 'json', 'messages'];

const reportsNear = reportFinder({
  extensions: ['.json', '.ndjson', '.jsonl'],
  readReport: read,
  summarise: (run, { mtimeMs }) => ({
    rank: KINDS.indexOf(kindOf(run)),
    sketch: sketchOf(run, mtimeMs),
    tests: run.tests.map(({ name, outcome, flaky }) => ({ name, outcome, flaky })),
  }),
});

function isCopy(run: Run, file: SourceFile, context: ReadContext): boolean {
  const rank = KINDS.indexOf(kindOf(run));
  if (rank < 0 || rank === KINDS.length - 1) return false;
  for (const report of reportsNear(file, 1, context)) {
    if (report.rank > rank && isTwinOf(run, file.mtimeMs, report.sketch, () => new TwinFinder(report.tests)))
      return true;
  }
  return false;
}

export const cucumber: Format = {
  name: 'cucumber',
  timeoutMs: 30 * 60_000,
  recognise: (file) => recogniseJson(file, () => looksLikeMessages(file) || looksLikeJsonReport(file)),
  read,
  isCopy,
};
