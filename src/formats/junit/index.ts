import { keyOf, type Run, UnreadableError } from '../../model/index.js';
import type { Format, ReadContext, Reading, Recognition } from '../format.js';
import { withTraces } from '../playwright-trace/adoption.js';
import { copyDetector, REPORTERS_WRITE_MS } from '../support/copies.js';
import { periodOfRun } from '../support/outline.js';
import type { SourceFile } from '../support/source-file.js';
import { someOf } from '../support/values.js';
import { ATTACHMENT, OUTPUTS } from './case.js';
import { holdsWholeRun, writerOf, zoneOf } from './dialect.js';
import { firstStamp, Suites } from './suites.js';
import { Times } from './times.js';
import { attributeOf, childrenNamed, readXml, rootNameOf, type XmlElement } from '../support/xml.js';

/** For a file that ends before its root element. */
const OWN_NAME = /^(TEST-.*|.*junit.*)\.xml$/i;
/** For a report that was redirected from standard output, after what npm or a plugin printed there. */
const OWN_LINE = /^(<\?xml[^>]*>)?<testsuites?[\s>]/m;
/** Time for the files of parallel jobs to join a run that one file could hold whole. */
const WHOLE_RUN_TIMEOUT_MS = 3000;
const INTERRUPTED = 'The run was interrupted during a test.';

function recognise(file: SourceFile): Recognition {
  if (file.syntax() === 'xml') return OWN_LINE.test(file.head()) ? 'yes' : 'maybe';
  return /\.xml$/i.test(file.name) ? 'maybe' : 'no';
}

function rootOf(file: SourceFile): XmlElement | undefined {
  const syntax = file.syntax();
  if (syntax === 'empty' && OWN_NAME.test(file.name)) throw new UnreadableError('empty', 'the file is empty');
  if (syntax !== 'xml') {
    if (!/\.xml$/i.test(file.name) || !OWN_LINE.test(file.head())) return undefined;
    throw new UnreadableError('malformed', 'other text comes before the XML, at line 1');
  }
  const name = rootNameOf(file);
  const isOurs =
    name === undefined ? OWN_NAME.test(file.name) : name === 'testsuites' || name === 'testsuite';
  return isOurs ? readXml(file, { logs: OUTPUTS, keptLines: ATTACHMENT }) : undefined;
}

/** The root's own time or, where it has none, that of the one suite that holds all its tests. */
function durationOf(element: XmlElement, times: Times): number | undefined {
  const [only, second] = childrenNamed(element, 'testsuite', 'testcase');
  return (
    times.duration(element) ?? (only?.name === 'testsuite' && !second ? durationOf(only, times) : undefined)
  );
}

function readReport(file: SourceFile, { options }: ReadContext): Reading | undefined {
  const root = rootOf(file);
  if (!root) return undefined;
  const writer = writerOf(root);
  const times = new Times(root, zoneOf(writer, options.timezone));
  const context = { writer, times, directory: file.directory };
  const id = attributeOf(root, 'uuid');
  // With neither an id nor a time, the next run can be the same bytes.
  const stamp = id ?? firstStamp(root, context) ?? keyOf(file.path, file.mtimeMs);
  const suites = new Suites(context);
  suites.readAll(root, stamp, options.foldRepeats ?? false);
  const { tests, groups, failures, startTime, isInterrupted } = suites;
  const isWhole = holdsWholeRun(root, writer);
  const isGrouped = groups.size > 1 || !isWhole;
  if (!isGrouped) for (const test of tests) test.group = undefined;
  const run: Run = {
    format: 'junit',
    key: keyOf('junit', id ?? suites.firstKey ?? keyOf(stamp, attributeOf(root, 'name'))),
    id,
    name: isWhole ? attributeOf(root, 'name') : undefined,
    completion: 'complete',
    batch: id === undefined ? keyOf(file.directory) : undefined,
    timeoutMs: isWhole ? WHOLE_RUN_TIMEOUT_MS : undefined,
    outcome: failures.length > 0 ? 'failed' : isInterrupted ? 'incomplete' : undefined,
    stoppedEarly: isInterrupted ? 'interrupted' : undefined,
    explanation: someOf([...failures, isInterrupted ? INTERRUPTED : undefined])?.join('\n'),
    secrets: someOf(suites.secrets),
    startTime,
    timeEstimated: (writer === 'vitest' && startTime !== undefined) || undefined,
    durationMs: durationOf(root, times),
    groups: isGrouped ? someOf([...groups.values()]) : undefined,
    tests,
  };
  return {
    runs: [run],
    problems: [...times.faults].map(([cause, line]) => ({
      path: file.path,
      reason: 'invalid',
      message: `${cause}, at line ${line}`,
    })),
    holdUntil: writer === 'playwright' ? (periodOfRun(run)?.end ?? file.mtimeMs) + REPORTERS_WRITE_MS : 0,
  };
}

export const junit: Format = {
  name: 'junit',
  timeoutMs: 2 * 60_000,
  recognise,
  read: withTraces(readReport),
  isCopy: copyDetector({
    extension: '.xml',
    poorer: ['playwright-trace'],
    readReport,
  }),
};
