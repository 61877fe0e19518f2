/**
 * A result is stored in four pieces: the columns that every result has, a description that it shares with other
 * executions of its case, the detail that retention drops, and the rest. A plain test has only the first two.
 */
import { caseKeyOf, type Group, idOf, type Outcome, OUTCOMES, type Test } from '../model/index.js';
import { compact, expand } from './compact.js';
import { parseStored } from './errors.js';
import type { TestFigures } from './records.js';

/** The `kind` column. Stored, as are the indexes of `OUTCOMES`, and named by the schema's partial indexes. */
export const KIND = { test: 0, clip: 1, group: 2, scenario: 3 } as const;
export const PASSED = OUTCOMES.indexOf('passed');
/** Outcomes from this one on count against the pass ratio. */
export const FIRST_FAILURE = OUTCOMES.indexOf('near');

const DESCRIPTION_FIELDS = [
  'id',
  'caseKey',
  'name',
  'group',
  'platform',
  'viewport',
  'model',
  'configuration',
  'agent',
  'category',
  'datasets',
  'expectedOutcome',
  'regression',
  'owner',
  'timeEstimated',
  'attributes',
] as const satisfies (keyof Test)[];

type Piece = 'columns' | 'description' | 'detail' | 'body';

const PIECES = new Map<string, Piece>([
  ...['key', 'outcome', 'flaky', 'startTime', 'durationMs'].map((field) => [field, 'columns'] as const),
  ...DESCRIPTION_FIELDS.map((field) => [field, 'description'] as const),
  ...['steps', 'actions', 'otherAttempts'].map((field) => [field, 'detail'] as const),
]);

/** The detail is in the form of `compact`, and the others are JSON. */
interface PackedPieces {
  description: string;
  detail: Uint8Array | null;
  body: string | null;
}

/** A result as it is written. It is plain data with no steps to walk, which another thread can make. */
export interface PackedResult extends PackedPieces {
  kind: number;
  /** The one that its format gave it. */
  key: string;
  caseKey: string;
  /** What version 1 knew the case by, where redaction has changed its text. */
  redactedCaseKey: string | undefined;
  outcome: Outcome | undefined;
  flaky: boolean;
  startTime: number;
  durationMs: number | undefined;
  endTime: number;
  fingerprint: string;
  cause: string | null;
  /** `TestFigures`, as JSON. */
  summary: string | null;
}

/** The same, as it is read. */
export interface StoredPieces extends PackedPieces {
  kind: number;
  ownKey: Buffer | string;
  outcome: number | null;
  isFlaky: number;
  startTime: number;
  durationMs: number | null;
}

export function bytesOf(hex: string): Buffer {
  return Buffer.from(hex, 'hex');
}

export function isDigest(key: string): boolean {
  return /^[\da-f]{32}$/.test(key);
}

/** A format's key is nearly always a digest, which takes half the room as bytes. */
export function packKey(key: string): Buffer | string {
  return isDigest(key) ? bytesOf(key) : key;
}

export function unpackKey(key: Buffer | string): string {
  return typeof key === 'string' ? key : key.toString('hex');
}

export function outcomeOf(code: number): Outcome {
  return OUTCOMES[code] ?? 'incomplete';
}

function kindOf(result: Test | Group): number {
  if ('id' in result) return result.clip ? KIND.clip : KIND.test;
  return result.scenario ? KIND.scenario : KIND.group;
}

export function packPieces(result: Test | Group): PackedPieces {
  const pieces: Partial<Record<Piece, Record<string, unknown>>> = {};
  for (const field in result) {
    const value = (result as Record<string, unknown>)[field];
    if (value !== undefined) (pieces[PIECES.get(field) ?? 'body'] ??= {})[field] = value;
  }
  const { description, detail, body } = pieces;
  return {
    description: JSON.stringify(description),
    detail: detail ? compact(detail) : null,
    body: body ? JSON.stringify(body) : null,
  };
}

/** A group is followed over time as a test is, and a safety scenario by the name that lasts from sweep to sweep. */
function groupCaseKeyOf({ name, scenario }: Group): string {
  return scenario ? idOf('scenario', scenario.name) : idOf('group', name);
}

export function packFigures(figures: TestFigures = {}): Pick<PackedResult, 'cause' | 'summary'> {
  const text = JSON.stringify(figures);
  return { cause: figures.cause?.id ?? null, summary: text === '{}' ? null : text };
}

export function packResult(
  result: Test | Group,
  { fingerprint, endTime, figures }: { fingerprint: string; endTime: number; figures?: TestFigures },
): PackedResult {
  const isTest = 'id' in result;
  const { description, detail, body } = packPieces(result);
  const { cause, summary } = packFigures(figures);
  return {
    kind: kindOf(result),
    key: result.key,
    caseKey: isTest ? caseKeyOf(result) : groupCaseKeyOf(result),
    redactedCaseKey:
      isTest && result.caseKey !== undefined ? caseKeyOf({ ...result, caseKey: undefined }) : undefined,
    outcome: result.outcome,
    flaky: isTest && result.flaky,
    startTime: result.startTime ?? 0,
    durationMs: result.durationMs,
    endTime,
    fingerprint,
    cause,
    summary,
    description,
    detail,
    body,
  };
}

/** A result or a run as it is stored, not yet parsed. Another thread may be the one that needs it. */
export interface StoredDocument {
  /** JSON. */
  body: string;
  detail?: Uint8Array | null;
}

export function documentOf(row: StoredPieces): StoredDocument {
  const columns = JSON.stringify({
    key: unpackKey(row.ownKey),
    outcome: row.outcome === null ? undefined : outcomeOf(row.outcome),
    flaky: row.kind < KIND.group ? row.isFlaky === 1 : undefined,
    startTime: row.startTime,
    durationMs: row.durationMs ?? undefined,
  });
  let text = columns.slice(0, -1);
  for (const piece of [row.description, row.body]) if (piece) text += `,${piece.slice(1, -1)}`;
  return { body: `${text}}`, detail: row.detail };
}

export function parseDocument({ body, detail }: StoredDocument): unknown {
  const document = parseStored(body) as object;
  return detail ? Object.assign(document, expand(detail)) : document;
}

export function unpackResult(row: StoredPieces): unknown {
  return parseDocument(documentOf(row));
}
