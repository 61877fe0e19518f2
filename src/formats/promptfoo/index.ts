import { join } from 'node:path';
import { keyOf, type Run, UnreadableError } from '../../model/index.js';
import type { Format, ReadContext, Reading } from '../format.js';
import {
  asArray,
  asCount,
  asDuration,
  asObject,
  asText,
  type JsonObject,
  parseJson,
} from '../support/json.js';
import { Losses } from '../support/losses.js';
import { isMeantAsJson, recogniseJson } from '../support/meant-as-json.js';
import { secretsIn } from '../support/private-text.js';
import type { SourceFile } from '../support/source-file.js';
import { asTime, attributesOf } from '../support/values.js';
import { isRow, readRow, type Row } from './row.js';
import { firstRowOf, placeInLanes, testsOf } from './tests.js';

/** Only JSON Lines wait this long: nothing in them says that the last row has come. */
const TIMEOUT_MS = 2 * 60_000;
const DEFAULT_CONCURRENCY = 4;
const MOST_LANES = 256;

const OWN_FIELD = /"(promptIdx|gradingResult|testPassCount)"\s*:/;
const ENVELOPE = /^\s*\{\s*"evalId"\s*:\s*(null|"[^"]*")\s*,\s*"results"|^\s*\{\s*"evalId"\s*:\s*"eval-/;
const OLD_SUMMARY =
  /"version"\s*:\s*[123]\s*,[^[]{0,80}"(results|prompts)"\s*:\s*\[\s*\{\s*"(provider|prompt|raw)"/;

function looksLikePromptfoo(file: SourceFile): boolean {
  return isMeantAsJson(file) && [OWN_FIELD, ENVELOPE, OLD_SUMMARY].some((sign) => sign.test(file.head()));
}

/** The summary is the root in older files, and under `results` in newer ones. */
function summaryOf(root: JsonObject | undefined): JsonObject | undefined {
  return [root, asObject(root?.results)].find(
    (summary) => summary && 'results' in summary && asObject(summary.stats)?.successes !== undefined,
  );
}

function readingOf(run: Run, losses: Losses): Reading {
  if (losses.count === 0) return { runs: [run] };
  return { runs: run.tests.length > 0 ? [run] : [], problems: losses.problems() };
}

function readSummary(root: JsonObject, summary: JsonObject, file: SourceFile): Reading {
  if (!Array.isArray(summary.results)) throw new UnreadableError('invalid', '"results" is not a list');
  const losses = new Losses(file.path);
  const rows = summary.results.flatMap(
    (row, index) => losses.attempt(`row ${index + 1} was left out`, () => readRow(row, index)) ?? [],
  );
  const [config, metadata] = [asObject(root.config), asObject(root.metadata)];
  const id = asText(root.evalId);
  const startTime = asTime(summary.timestamp) ?? asTime(metadata?.evaluationCreatedAt ?? root.createdAt);
  const durationMs = asDuration(asObject(summary.stats)?.durationMs);
  const ownKey = (id ?? startTime) === undefined ? keyOf(file.path, file.mtimeMs) : keyOf(id, startTime);
  const key = keyOf('promptfoo', 'run', firstRowOf(rows)?.rowId ?? ownKey);
  const tests = testsOf(rows, key);
  const concurrency =
    asObject(root.runtimeOptions)?.maxConcurrency ?? asObject(config?.evaluateOptions)?.maxConcurrency;
  const lanes = Math.min(asCount(concurrency) || DEFAULT_CONCURRENCY, MOST_LANES);
  if (startTime !== undefined) placeInLanes(tests, startTime, durationMs, lanes);
  const run: Run = {
    format: 'promptfoo',
    key,
    id,
    name: asText(config?.description),
    completion: 'complete',
    outcome: losses.count > 0 ? 'incomplete' : undefined,
    startTime,
    durationMs,
    attributes: attributesOf({ 'testrun.promptfoo.version': asText(metadata?.promptfooVersion) }),
    secrets: secretsIn([config?.env, config?.providers, config?.defaultTest]),
    tests,
  };
  return readingOf(run, losses);
}

/** Rows without ids cannot be matched by key, so the JSON output of the same name is searched for them. */
function hasJsonTwin(rows: Row[], file: SourceFile, { folder }: ReadContext): boolean {
  const twin = folder.file(join(file.directory, file.name.replace(/(\.\w+)?$/, '.json')));
  const summary = twin?.path === file.path ? undefined : summaryOf(asObject(twin?.jsonIf(() => false)));
  const known = new Set(
    asArray(summary?.results)
      .filter(isRow)
      .map((row) => keyOf(asCount(row.testIdx), asCount(row.promptIdx), asDuration(row.latencyMs))),
  );
  return rows.every((row) => known.has(keyOf(row.testIndex, row.promptIndex, row.test.durationMs)));
}

function parseLine(line: string, isLast: boolean): unknown {
  try {
    return parseJson(line);
  } catch (error) {
    const isCut = isLast && error instanceof UnreadableError && error.reason === 'truncated';
    throw new UnreadableError(isCut ? 'truncated' : 'malformed', isCut ? 'it ends early' : 'not valid JSON');
  }
}

function readLines(lines: string[], file: SourceFile, context: ReadContext): Reading {
  const losses = new Losses(file.path);
  const rows = lines.flatMap((line, index) => {
    if (line.trim() === '') return [];
    const read = (): Row => readRow(parseLine(line, index === lines.length - 1), index);
    return losses.attempt(`line ${index + 1} was left out`, read) ?? [];
  });
  const hasIds = rows.some((row) => row.rowId !== undefined);
  if (!hasIds && hasJsonTwin(rows, file, context)) return { runs: [], problems: losses.problems() };
  const first = firstRowOf(rows);
  // The file's time changes as it grows, so a latency tells one evaluation from the next where it can.
  const identity = (first ?? rows[0])?.rowId ?? keyOf(file.path, rows[0]?.test.durationMs || file.mtimeMs);
  const key = keyOf('promptfoo', 'run', identity);
  const completion = losses.count > 0 ? 'partial' : 'unknown';
  const reading = readingOf({ format: 'promptfoo', key, completion, tests: testsOf(rows, key) }, losses);
  // The JSON output, which has the times, goes first. Rows finish in any order, and the key needs the first.
  return { ...reading, holdUntil: file.mtimeMs + (hasIds && !first ? TIMEOUT_MS : 0) };
}

/** The lines of a file that has a row on its first or, should that be damaged, its second. */
function rowLinesOf(file: SourceFile): string[] | undefined {
  if (file.size > file.maxBytes || !/^\{[^\r\n]/m.test(file.head())) return undefined;
  // Before the text is made, which for another tool's huge log could be refused. UTF-16 has zero bytes.
  if (!file.bytes().includes('"success"') && !file.bytes().includes(0)) return undefined;
  const lines = file
    .text()
    .trimEnd()
    .split(/\r\n?|\n/);
  const isRowLine = (line: string): boolean => {
    try {
      return line.includes('"success"') && isRow(parseJson(line));
    } catch {
      return false;
    }
  };
  return lines
    .filter((line) => line.trim() !== '')
    .slice(0, 2)
    .some(isRowLine)
    ? lines
    : undefined;
}

function read(file: SourceFile, context: ReadContext): Reading | undefined {
  const document = file.jsonIf(() => false);
  const root = asObject(document);
  const summary = summaryOf(root);
  if (root && summary) return readSummary(root, summary, file);
  // One line of JSON Lines is a whole document, and so are several that were gathered into a list.
  const rows = Array.isArray(document) ? document : [document];
  if (isRow(rows[0]))
    return readLines(
      rows.map((row) => JSON.stringify(row)),
      file,
      context,
    );
  if (root && 'evalId' in root && 'results' in root && looksLikePromptfoo(file)) {
    throw new UnreadableError('invalid', '"results" holds no rows with their stats');
  }
  if (document !== undefined) return undefined;
  const lines = rowLinesOf(file);
  if (lines) return readLines(lines, file, context);
  // Throws the cause, if the file is ours.
  file.jsonIf(looksLikePromptfoo);
  return undefined;
}

export const promptfoo: Format = {
  name: 'promptfoo',
  timeoutMs: TIMEOUT_MS,
  recognise: (file) => recogniseJson(file, looksLikePromptfoo),
  read,
};
