import { isFailure, keyOf, type Run, type Test, UnreadableError } from '../../model/index.js';
import type { Format, ReadContext, Reading, Recognition } from '../format.js';
import { copyDetector } from '../support/copies.js';
import { Digests } from '../support/digests.js';
import { asCount } from '../support/json.js';
import { Losses } from '../support/losses.js';
import { filesNear } from '../support/nearby.js';
import type { SourceFile } from '../support/source-file.js';
import { attributesOf } from '../support/values.js';
import { attributeOf, childrenNamed, readXml, rootNameOf, type XmlElement } from '../support/xml.js';
import { Keywords } from './keywords.js';
import { Suites } from './suites.js';
import { stampOf, Times } from './times.js';

/** A robot's description in URDF has the same root, with a name and no generator. */
const OWN_TEXT = /<robot\s[^>]*\bgenerat(?:or|ed)\s*=|<robot>\s*<suite\b/;
const FROM_REBOT = /<robot\s[^>]*\bgenerator\s*=\s*["']Rebot/;
/** Pabot gives each process a folder under this one, and merges their outputs beside it. */
const PABOT_FOLDER = /^.*[\\/]pabot_results(?=[\\/])/;
/** Robot stops a keyword that calls itself at 100 levels, or at Python's own limit. */
const DEEPEST_XML = 2000;

function recognise(file: SourceFile): Recognition {
  return file.syntax() === 'xml' && OWN_TEXT.test(file.head()) && rootNameOf(file) === 'robot' ? 'yes' : 'no';
}

function countsFailure(root: XmlElement): boolean {
  return childrenNamed(root, 'statistics')
    .flatMap((statistics) => childrenNamed(statistics, 'total'))
    .some(({ children }) => children.some(({ attributes }) => asCount(attributes.fail)));
}

function endingOf(root: XmlElement, tests: Test[]): Pick<Run, 'outcome' | 'stoppedEarly' | 'explanation'> {
  const reasons = new Set(tests.map(({ reason }) => reason));
  if (reasons.has('interrupted')) return { outcome: 'incomplete', stoppedEarly: 'interrupted' };
  if (reasons.has('not_run')) return { outcome: 'failed', stoppedEarly: 'max_failures' };
  if (!countsFailure(root) || tests.some(({ outcome }) => isFailure(outcome))) return {};
  return { outcome: 'failed', explanation: 'The statistics count a failure that no test shows.' };
}

function readOutput(file: SourceFile, zone: string): Reading | undefined {
  if (recognise(file) === 'no') return undefined;
  const [times, losses] = [new Times(zone), new Losses(file.path)];
  const suites = new Suites(new Keywords(times, file.directory), times, losses);
  const take = suites.take.bind(suites);
  const root = readXml(file, { logs: ['msg', 'doc'], take, nesting: DEEPEST_XML });
  const [top] = childrenNamed(root, 'suite');
  if (!top) throw new UnreadableError('invalid', 'it has no suite');
  const [status] = childrenNamed(top, 'status');
  const stamp = stampOf(status) ?? attributeOf(root, 'generated') ?? keyOf(file.path, file.mtimeMs);
  for (const suite of childrenNamed(root, 'suite')) suites.read(suite, stamp, FROM_REBOT.test(file.head()));
  const { tests, groups } = suites;
  if (groups.length === 1) for (const test of tests) test.group = undefined;
  const pabot = PABOT_FOLDER.exec(file.path)?.[0];
  const run: Run = {
    format: 'robot',
    key: keyOf('robot', stamp, tests[0]?.key),
    name: attributeOf(top, 'name'),
    completion: 'complete',
    batch: pabot && keyOf(pabot),
    ...endingOf(root, tests),
    ...times.of(status),
    attributes: attributesOf({
      'testrun.runner.name': 'robot',
      'testrun.runner.version': /^\w+ (\S+)/.exec(attributeOf(root, 'generator') ?? '')?.[1],
    }),
    groups: groups.length > 1 ? groups : undefined,
    tests,
  };
  // A merged output has no start of its own, and its length is only the sum of its tests'.
  if (run.startTime === undefined) run.durationMs = undefined;
  if (times.faultAt !== undefined) losses.add('invalid', `a time cannot be read, at line ${times.faultAt}`);
  return { runs: [run], problems: losses.problems() };
}

/** Robot writes the local time. */
function read(file: SourceFile, { options }: ReadContext): Reading | undefined {
  return readOutput(file, options.timezone ?? 'system');
}

const merges = new Digests(/\.xml$/i, (file, context) =>
  file.syntax() === 'xml' && FROM_REBOT.test(file.head())
    ? read(file, context)?.runs[0]?.tests.map(({ key, id, attempts, startTime }) => ({
        key,
        id,
        attempts,
        startTime,
      }))
    : undefined,
);

/** An output from `rebot --merge` holds those that it was made of, with their failures as earlier attempts. */
function isMergedNearby({ tests }: Run, file: SourceFile, context: ReadContext): boolean {
  for (const path of filesNear(file.path, (at) => merges.filesIn(at, context), 1, context.folder)) {
    const merged = merges.of(path, context) ?? [];
    const keys = new Set(merged.map(({ key }) => key));
    const reruns = new Map(
      merged.filter(({ attempts }) => attempts).map(({ id, startTime }) => [id, startTime]),
    );
    const replaced = tests.filter(({ key }) => !keys.has(key));
    const isRerun = ({ id, startTime }: Test): boolean => (reruns.get(id) ?? NaN) > (startTime ?? NaN);
    const isPart = replaced.length < tests.length && replaced.every(isRerun);
    if (isPart && tests.some(({ id }) => reruns.has(id))) return true;
  }
  return false;
}

export const robot: Format = {
  name: 'robot',
  timeoutMs: 2 * 60_000,
  recognise,
  read,
  reconcile(reading, file, context) {
    const [run] = reading.runs;
    if (run?.format !== 'robot' || FROM_REBOT.test(file.head())) return;
    if (isMergedNearby(run, file, context)) reading.runs = [];
  },
  isCopy: copyDetector({
    extension: '.xml',
    poorer: ['junit'],
    // In the zone that the xUnit file's times are read in.
    readReport: (file, { options }) => readOutput(file, options.timezone ?? 'utc'),
  }),
};
