/** The little that is kept of each file in a folder: enough to tell which run and which test it belongs to. */
import { isFailure, type ProblemReason, UnreadableError } from '../../model/index.js';
import type { Recognition } from '../format.js';
import {
  asArray,
  asCount,
  asEpochMs,
  asObject,
  asObjects,
  asText,
  type JsonObject,
} from '../support/json.js';
import { isMeantAsJson, recogniseJson } from '../support/meant-as-json.js';
import type { SourceFile } from '../support/source-file.js';
import { FUNCTION_ATTRIBUTE, type TestSketch } from '../support/twins.js';
import { attributesOf } from '../support/values.js';
import { labelValueOf, methodOf, outcomeOf, parameterOf, platformOf, timesOf } from './values.js';

/** One attempt of one test. */
export interface Result extends TestSketch {
  kind: 'result';
  path: string;
  uuid: string | undefined;
  historyId: string | undefined;
  start: number;
  end: number;
  writtenAt: number;
  /** Its writer says that it is a retry. */
  isRetry: boolean;
  /** Its host and thread, whose name holds the process's id. */
  worker: string | undefined;
}

export interface Fixtures {
  befores: JsonObject[];
  afters: JsonObject[];
}

export interface Container {
  kind: 'container';
  path: string;
  uuid: string | undefined;
  /** Results, or other containers. */
  children: string[];
  hasFailed: boolean;
  /** Of its last fixture, or 0. */
  end: number;
  /** Kept where many tests share them, each of which would otherwise parse the list of all the others. */
  shared: Fixtures | undefined;
}

/** Errors outside any test, such as a file that did not load. */
export interface Globals {
  kind: 'globals';
  path: string;
  start: number;
  end: number;
  errors: JsonObject[];
}

export interface Broken {
  kind: 'broken';
  path: string;
  start: number;
  reason: ProblemReason;
  message: string;
}

export type Entry = Result | Container | Globals | Broken;

const UUID = String.raw`[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}`;
const OWN_NAME = new RegExp(String.raw`^${UUID}-(result|container|globals)\.json$`, 'i');
const ATTACHMENT_NAME = new RegExp(String.raw`^${UUID}-attachment(\.|$)`, 'i');
const LIKELY_NAME = /-(result|container)\.json$/;
const OWN_FIELD = /"(historyId|testCaseId|befores|afters)"\s*:/;
/** A writer's temporary file is whole for a moment before it takes its name. */
const TEMPORARY_NAME = /^\.allure-write-.*\.tmp$/;
/** A generated report has the same fields, under `uid`. */
const UUID_FIELD = /"uuid"\s*:\s*"/;
const FEW_CHILDREN = 8;

/** An attachment may be a trace or another report, and is no run of its own. */
export function isByproduct({ name }: SourceFile): boolean {
  return ATTACHMENT_NAME.test(name) || TEMPORARY_NAME.test(name);
}

function looksLikeAllure(file: SourceFile): boolean {
  if (OWN_NAME.test(file.name)) return true;
  if (!isMeantAsJson(file) || !UUID_FIELD.test(file.head())) return false;
  return /^\s*\{/.test(file.head()) && OWN_FIELD.test(file.head());
}

export function recognise(file: SourceFile): Recognition {
  return isByproduct(file) ? 'yes' : recogniseJson(file, looksLikeAllure);
}

/** Whether a neighbour is worth parsing, to see if it is one of ours. */
export function isLikely(file: SourceFile): boolean {
  try {
    return !isByproduct(file) && (LIKELY_NAME.test(file.name) || looksLikeAllure(file));
  } catch {
    return false;
  }
}

export function fixturesOf(raw: JsonObject | undefined): Fixtures {
  return { befores: asObjects(raw?.befores), afters: asObjects(raw?.afters) };
}

function resultOf(raw: JsonObject, { path, mtimeMs }: SourceFile): Result {
  const name = asText(raw.name) ?? asText(raw.fullName);
  if (name === undefined) throw new UnreadableError('invalid', 'the result has no name');
  const { startTime: start = mtimeMs, durationMs } = timesOf(raw);
  const thread = labelValueOf(raw, 'thread');
  return {
    kind: 'result',
    path,
    name,
    uuid: asText(raw.uuid),
    historyId: asText(raw.historyId),
    platform: platformOf(raw),
    outcome: outcomeOf(raw),
    flaky: false,
    start,
    end: start + (durationMs ?? 0),
    writtenAt: mtimeMs,
    isRetry: Boolean(parameterOf(raw, 'Retry')?.excluded && asCount(parameterOf(raw, 'Retry')?.value)),
    worker: thread && `${labelValueOf(raw, 'host') ?? ''} ${thread}`,
    attributes: attributesOf({ [FUNCTION_ATTRIBUTE]: methodOf(raw) }),
  };
}

function containerOf(raw: JsonObject, { path }: SourceFile): Container {
  const children = [...new Set(asArray(raw.children).flatMap((child) => asText(child) ?? []))];
  const fixtures = fixturesOf(raw);
  const all = [...fixtures.befores, ...fixtures.afters];
  const hasFailed = all.some((fixture) => fixture.status !== undefined && isFailure(outcomeOf(fixture)));
  const end = all.reduce((latest, { stop }) => Math.max(latest, asEpochMs(stop) ?? 0), 0);
  const shared = children.length > FEW_CHILDREN ? fixtures : undefined;
  return { kind: 'container', path, uuid: asText(raw.uuid), children, hasFailed, end, shared };
}

function globalsOf(raw: JsonObject, { path, mtimeMs }: SourceFile): Globals {
  const errors = asObjects(raw.errors);
  const start = asEpochMs(errors[0]?.timestamp) ?? mtimeMs;
  return { kind: 'globals', path, start, end: start, errors };
}

function kindOf(raw: JsonObject | undefined, file: SourceFile): string | undefined {
  const named = OWN_NAME.exec(file.name)?.[1]?.toLowerCase();
  if (named !== undefined || typeof raw?.uuid !== 'string') return named;
  const has = (...fields: string[]): boolean => fields.some((field) => field in raw);
  if (has('befores', 'afters') || (has('children') && file.name.endsWith('-container.json')))
    return 'container';
  const isMarked = has('historyId', 'testCaseId') || Array.isArray(raw.labels) || LIKELY_NAME.test(file.name);
  return isMarked && has('status', 'stage') && has('start', 'historyId') ? 'result' : undefined;
}

/** `undefined` for a file that is not Allure's. */
export function entryOfFile(file: SourceFile): Entry | undefined {
  try {
    const raw = asObject(file.jsonIf(looksLikeAllure));
    const kind = kindOf(raw, file);
    if (kind === undefined) return undefined;
    if (!raw) throw new UnreadableError('invalid', 'it is not a JSON object');
    return (kind === 'result' ? resultOf : kind === 'container' ? containerOf : globalsOf)(raw, file);
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    const { reason, message } = error;
    const stated = reason === 'io_error' ? undefined : /"start"\s*:\s*(\d{13})\b/.exec(file.head())?.[1];
    return { kind: 'broken', path: file.path, start: asEpochMs(stated) ?? file.mtimeMs, reason, message };
  }
}
