import { type Test, UnreadableError } from '../../model/index.js';
import type { Format, Reading, Recognition } from '../format.js';
import { asObject, asText, type JsonObject } from '../support/json.js';
import { Losses } from '../support/losses.js';
import { isMeantAsJson, recogniseJson } from '../support/meant-as-json.js';
import type { SourceFile } from '../support/source-file.js';
import { looksLikeZipWith, openZip, type Zip } from '../support/zip.js';
import { HEADER, jsonIn, samplesIn, START, summariesIn } from './archive.js';
import { contextOf, runOf } from './run.js';
import { readSample } from './sample.js';

const OWN_MEMBER = /^(_journal\/start\.json|samples\/.+_epoch_\d+[./].*)$/;
const OWN_HEAD = /"eval"\s*:\s*\{[^{]*"(task_id|run_id|eval_id)"\s*:/;
const OWN_EXTENSION = /\.eval$/i;

function asHeader(value: unknown): JsonObject | undefined {
  const header = asObject(value);
  const isHeader = header && asText(asObject(header.eval)?.task) && ('plan' in header || 'status' in header);
  return isHeader ? header : undefined;
}

function readLog(header: JsonObject, file: SourceFile): Reading {
  const samples = header.samples ?? [];
  if (!Array.isArray(samples)) throw new UnreadableError('invalid', '"samples" is not a list');
  const losses = new Losses(file.path);
  const context = contextOf(header, file);
  const tests = samples.flatMap(
    (sample, index) =>
      losses.attempt(`sample ${index + 1} was left out`, () => readSample(sample, context)) ?? [],
  );
  return { runs: [runOf(header, context, tests, losses.count > 0)], problems: losses.problems() };
}

/** A sample that is damaged, or past the size limit, is read from its summary: its result without its events. */
function readArchive(header: JsonObject, zip: Zip, file: SourceFile): Reading {
  const losses = new Losses(file.path);
  const context = contextOf(header, file);
  const summaries = losses.attempt('the summaries', () => summariesIn(zip)) ?? new Map<string, JsonObject>();
  const samples = samplesIn(zip);
  const names = [...new Set([...samples.keys(), ...summaries.keys()])];
  const tests = names.flatMap((name, index): Test | [] => {
    const [unpack, summary] = [samples.get(name), summaries.get(name)];
    const place = `sample ${index + 1} ${unpack && summary ? 'has only its summary' : 'was left out'}`;
    const whole = unpack && losses.attempt(place, () => readSample(unpack(), context));
    if (whole || !summary || summary.completed === false) return whole ?? [];
    return losses.attempt(`sample ${index + 1} was left out`, () => readSample(summary, context)) ?? [];
  });
  return { runs: [runOf(header, context, tests, tests.length < names.length)], problems: losses.problems() };
}

function readZip(file: SourceFile): Reading | undefined {
  const looksOurs = (): boolean => OWN_EXTENSION.test(file.name) || looksLikeZipWith(file, OWN_MEMBER);
  let zip: Zip;
  let header: JsonObject | undefined;
  try {
    zip = openZip(file);
    const { names } = zip;
    const name = [HEADER, START].find((candidate) => names.includes(candidate));
    header = name === undefined ? undefined : asHeader(jsonIn(zip, name));
  } catch (error) {
    if (looksOurs()) throw error;
    return undefined;
  }
  if (header) return readArchive(header, zip, file);
  if (looksOurs()) throw new UnreadableError('invalid', `it has no ${HEADER} or ${START} that names a task`);
  return undefined;
}

function looksLikeLog(file: SourceFile): boolean {
  return isMeantAsJson(file) && OWN_HEAD.test(file.head());
}

function recognise(file: SourceFile): Recognition {
  if (OWN_EXTENSION.test(file.name)) return 'yes';
  return file.syntax() === 'zip' ? 'maybe' : recogniseJson(file, looksLikeLog);
}

function read(file: SourceFile): Reading | undefined {
  const syntax = file.syntax();
  if (syntax === 'zip') return readZip(file);
  if (syntax === 'empty' && OWN_EXTENSION.test(file.name))
    throw new UnreadableError('empty', 'the file is empty');
  const header = asHeader(file.jsonIf(looksLikeLog));
  return header && readLog(header, file);
}

/** One sample of an agent can run for an hour, and the log is not written meanwhile. */
export const inspect: Format = { name: 'inspect', timeoutMs: 2 * 3_600_000, recognise, read };
