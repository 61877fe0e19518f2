import { type Outcome, roundToMicroseconds, type Step, UnreadableError } from '../../model/index.js';
import { asCount, asDuration, asObject, asObjects, asText } from '../support/json.js';
import { explain } from '../support/messages.js';
import { failureReason } from '../support/reasons.js';
import type { SourceFile } from '../support/source-file.js';
import { looksLikeZipWith, openZip } from '../support/zip.js';
import { contentsOf, errorOf } from './calls.js';
import { eventsOf } from './events.js';
import { linkedRequestsOf } from './requests.js';
import { readStreams, type Stream } from './streams.js';

interface Verdict {
  outcome: Outcome;
  reason?: string;
  explanation?: string;
}

/** One attempt of one test, or one browser context. */
export interface Trace extends Verdict, Pick<Step, 'steps' | 'actions' | 'events' | 'links'> {
  isRunner: boolean;
  title?: string;
  /** Where the test is declared, which only a runner's title tells. */
  sourceFile?: string;
  line?: number;
  browser?: string;
  viewport?: string;
  startTime: number;
  durationMs: number;
  stdout?: string;
  secrets: string[];
  /** What could not be read, though the rest was. */
  faults: string[];
}

/** Other tools write `.trace` files too, so a broken archive must have one of Playwright's names. */
const OWN_MEMBER = /(^|\/)(test|(\d+-)?trace(-\w+)?)\.(trace|network|stacks)$|^(resources|screencast)\/page@/;
/** For requests that succeeded, of which a page may make hundreds. */
const MOST_LINKS_A_STEP = 16;
const RUNNER_TITLE = /^(.+?):(\d+)( › .*)$/s;

function runnerVerdict(runner: Stream, secrets: string[]): Verdict {
  const errors = runner.notes.filter(({ line }) => line.type === 'error');
  const annotations = asObjects(runner.header.annotations);
  const shouldFail = annotations.some(({ type }) => type === 'fail');
  const skip = annotations.find(({ type }) => type === 'skip' || type === 'fixme');
  if (errors.length === 0) {
    if (skip) return { outcome: 'skipped', reason: asText(skip.type), explanation: asText(skip.description) };
    if (!shouldFail) return { outcome: 'passed' };
    return { outcome: 'failed', reason: 'unexpected_pass', explanation: 'Expected to fail, but passed.' };
  }
  const explanation = explain(
    errors.map(({ line }) => asText(line.message)),
    secrets,
  );
  const reason = failureReason(explanation) ?? 'error';
  // The test's own timeout is never the failure that was expected.
  return shouldFail && !/^Test timeout of|hook timeout of/.test(explanation ?? '')
    ? { outcome: 'passed' }
    : { outcome: 'failed', reason, explanation };
}

function libraryVerdict(streams: Stream[], secrets: string[]): Verdict {
  const error = streams.flatMap(({ calls }) => calls.map(errorOf)).find(Boolean);
  if (error === undefined) return { outcome: 'passed' };
  return { outcome: 'failed', reason: 'error', explanation: explain([error], secrets) };
}

function describe(streams: Stream[]): Pick<Trace, 'title' | 'sourceFile' | 'line' | 'browser' | 'viewport'> {
  const title = streams.map(({ header }) => asText(header.title)).find(Boolean);
  const [, path, line, titles = ''] = RUNNER_TITLE.exec(title ?? '') ?? [];
  const sourceFile = path?.replaceAll('\\', '/');
  const browser = streams.find(({ header }) => asText(header.browserName))?.header;
  const viewport = asObject(asObject(browser?.options)?.viewport);
  const [width, height] = [asCount(viewport?.width), asCount(viewport?.height)];
  return {
    // Without the line, which moves as the file is edited.
    title: sourceFile === undefined ? title : sourceFile + titles,
    sourceFile,
    line: asCount(line),
    browser: asText(browser?.browserName),
    viewport: width && height ? `${width}x${height}` : undefined,
  };
}

type Holder = Pick<Step, 'steps' | 'events' | 'links'>;

/** The innermost step that was running at a time, or else the holder itself. */
function runningAt(holder: Holder, time = NaN): Holder {
  const step = holder.steps?.findLast(
    ({ startTime = NaN, durationMs = 0 }) => time >= startTime && time <= startTime + durationMs,
  );
  return step ? runningAt(step, time) : holder;
}

function traceOf(streams: Stream[], faults: string[]): Trace {
  const runner = streams.find(({ isRunner }) => isRunner);
  const timed = runner ? [runner] : streams;
  const startTime = timed.reduce((first, { start }) => Math.min(first, start ?? Infinity), Infinity);
  const end = timed.reduce((last, stream) => Math.max(last, stream.end ?? 0), startTime);
  if (startTime === Infinity) {
    throw new UnreadableError(faults[0] ? 'malformed' : 'invalid', faults[0] ?? 'the trace records no times');
  }
  const secrets: string[] = [];
  const verdict = runner ? runnerVerdict(runner, secrets) : libraryVerdict(streams, secrets);
  const output = runner?.notes.filter(({ line }) => line.type === 'stdout' || line.type === 'stderr');
  const trace: Trace = {
    isRunner: runner !== undefined,
    ...describe(streams),
    ...verdict,
    // The error may have been on a line that is lost.
    outcome: verdict.outcome === 'passed' && faults.length > 0 ? 'incomplete' : verdict.outcome,
    startTime,
    durationMs: asDuration(roundToMicroseconds(end - startTime)) ?? 0,
    ...contentsOf(streams, secrets),
    stdout: asText(output?.map(({ line }) => asText(line.text) ?? '').join('')),
    secrets,
    faults,
  };
  const events = streams.flatMap(eventsOf).sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
  for (const event of events) (runningAt(trace, event.time).events ??= []).push(event);
  for (const { time, link } of streams.flatMap(linkedRequestsOf)) {
    const links = (runningAt(trace, time).links ??= []);
    if (links.length < MOST_LINKS_A_STEP) links.push(link);
  }
  return trace;
}

/** `undefined` for a file that is no Playwright trace. Throws `UnreadableError` for one that is broken. */
export function readTrace(file: SourceFile): Trace | undefined {
  if (file.syntax() === 'empty' && file.name === 'trace.zip')
    throw new UnreadableError('empty', 'the file is empty');
  if (file.syntax() !== 'zip') return undefined;
  try {
    const faults: string[] = [];
    const streams = readStreams(openZip(file), faults);
    const isOurs = streams.some(({ header, calls }) => 'type' in header || calls.length > 0);
    return isOurs || (streams.length > 0 && looksLikeZipWith(file, OWN_MEMBER))
      ? traceOf(streams, faults)
      : undefined;
  } catch (error) {
    if (file.name === 'trace.zip' || looksLikeZipWith(file, OWN_MEMBER)) throw error;
    return undefined;
  }
}
