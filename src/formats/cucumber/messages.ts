/** Cucumber Messages: one JSON object a line, written as the run goes. */
import { type Ci, isFailure, keyOf, type Run, type Test, UnreadableError } from '../../model/index.js';
import type { FormatOptions, Reading } from '../format.js';
import { ciOf } from '../support/ci.js';
import { asObject, asText, type JsonObject, parseJson } from '../support/json.js';
import { Losses } from '../support/losses.js';
import { explain } from '../support/messages.js';
import type { SourceFile } from '../support/source-file.js';
import { REPORT_KIND_ATTRIBUTE } from '../support/twins.js';
import { attributesOf, occurrenceCounter, someOf } from '../support/values.js';
import { identityOf, testOf } from './scenario.js';
import { errorOf, lengthOf, Stream, timeOf } from './stream.js';

const OWN_LINE =
  /^\s*\{\s*"(?:meta"\s*:\s*\{.{0,2000}"protocolVersion"|source"\s*:\s*\{.*(?:gherkin|\.feature"|Feature:)|(?:gherkinDocument|pickle|parseError|testRunStarted|testCaseStarted)"\s*:\s*\{)/m;

export function looksLikeMessages(file: SourceFile): boolean {
  const mayBe = file.syntax() === 'json' || (file.syntax() === 'other' && /\.(nd)?jsonl?$/i.test(file.name));
  return mayBe && OWN_LINE.test(file.head());
}

function envelopeOf(line: string, isLast: boolean): JsonObject {
  let envelope: JsonObject | undefined;
  try {
    envelope = asObject(parseJson(line));
  } catch (error) {
    if (isLast && error instanceof UnreadableError && error.reason === 'truncated')
      throw new UnreadableError('truncated', 'it ends early');
  }
  if (!envelope) throw new UnreadableError('malformed', 'not a JSON object');
  return envelope;
}

/** The reports of several runs may have been joined into one file. */
function streamsOf(file: SourceFile, losses: Losses): Stream[] {
  let stream = new Stream();
  const streams = [stream];
  const lines = file
    .text()
    .trimEnd()
    .split(/\r\n?|\n/);
  for (const [index, line] of lines.entries()) {
    // A step may print to the same output, and what it prints is no message.
    if (!line.trimStart().startsWith('{') && !line.includes('{"')) continue;
    const envelope = losses.attempt(`line ${index + 1} was left out`, () =>
      envelopeOf(line, index === lines.length - 1),
    );
    if (!envelope) stream.hasGaps ||= index < lines.length - 1;
    for (const [kind, value] of Object.entries(envelope ?? {})) {
      const message = asObject(value);
      if (!message) continue;
      const isNext =
        kind === 'meta' ? (stream.meta ?? stream.started) : kind === 'testRunStarted' && stream.started;
      if (isNext) streams.push((stream = new Stream()));
      stream.add(kind, message);
    }
  }
  return streams;
}

function readCi(ci: JsonObject | undefined, options: FormatOptions): Ci | undefined {
  const git = asObject(ci?.git);
  return ciOf(
    {
      provider: asText(ci?.name),
      pipelineId: asText(ci?.buildNumber),
      jobUrl: asText(ci?.url),
      repositoryUrl: asText(git?.remote),
      branch: asText(git?.branch),
      commit: asText(git?.revision),
    },
    options,
  );
}

function endingOf(stream: Stream, tests: Test[]): Pick<Run, 'outcome' | 'explanation' | 'secrets'> {
  const { finished, errors, hasGaps } = stream;
  const hidesFailure = finished?.success === false && !tests.some(({ outcome }) => isFailure(outcome));
  if (errors.length === 0 && !finished?.exception && (hasGaps || !hidesFailure))
    return { outcome: hasGaps ? 'incomplete' : undefined };
  const secrets: string[] = [];
  const explanation =
    explain([...errors, errorOf(finished)], secrets) ?? 'Cucumber reports a failure that no scenario shows.';
  return { outcome: 'errored', explanation, secrets: someOf(secrets) };
}

function runOf(stream: Stream, place: string, options: FormatOptions): Run | [] {
  const { meta, started, finished, gherkin, errors } = stream;
  const executions = stream.executions();
  if (!started && executions.size === 0 && errors.length === 0) return [];
  const startTime = timeOf(started) ?? [...executions.values()][0]?.attempts[0]?.startTime;
  const key = keyOf('cucumber', startTime ?? place, asText(started?.id));
  const [tests, pendingTests]: [Test[], Test[]] = [[], []];
  const occurrenceOf = occurrenceCounter();
  for (const pickle of stream.pickles.values()) {
    const scenario = gherkin.scenarioOf(pickle);
    const occurrence = occurrenceOf(identityOf(scenario));
    const execution = executions.get(pickle);
    if (execution)
      (execution.isOver || finished ? tests : pendingTests).push(
        testOf(scenario, occurrence, execution.attempts, key),
      );
  }
  const runner = asObject(meta?.implementation);
  return {
    format: 'cucumber',
    key,
    id: asText(started?.id),
    // A file that does not parse stops the run before it starts.
    completion: finished || (!started && executions.size === 0) ? 'complete' : 'partial',
    ...endingOf(stream, tests),
    startTime,
    durationMs: lengthOf(started, finished),
    ci: readCi(asObject(meta?.ci), options),
    attributes: attributesOf({
      'testrun.runner.name': asText(runner?.name),
      'testrun.runner.version': asText(runner?.version),
      [REPORT_KIND_ATTRIBUTE]: 'messages',
    }),
    tests,
    pendingTests: someOf(pendingTests),
  };
}

export function readMessages(file: SourceFile, options: FormatOptions): Reading {
  const losses = new Losses(file.path);
  const streams = streamsOf(file, losses);
  const runs = streams.flatMap((stream, index) =>
    runOf(stream, keyOf(file.path, file.mtimeMs, index), options),
  );
  if (losses.count === 0 && streams.some(({ hasGaps }) => hasGaps))
    losses.add('invalid', 'a scenario was left out: the messages that describe it are missing');
  return { runs, problems: losses.problems() };
}
