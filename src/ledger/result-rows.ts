/** How the stores read a row of `results`, with what it shares with others. */
import { spanIdOf } from '../model/index.js';
import { type StoredPieces, unpackKey } from './packing.js';
import type { ResultRecord } from './records.js';
import { ledgerKeyOf } from './results.js';

export interface ResultRow extends StoredPieces {
  id: number;
  runId: number;
  partId: number;
  scopeId: number;
  caseId: number;
  key: string;
  suite: string;
  traceId: string;
  rootSpanId: string;
  parentSpanId: string;
  isTracePerTest: number;
  root: string | null;
  recordedAt: number;
  endTime: number;
  isRevision: number;
  hasLostDetail: number;
  summary: string | null;
}

export const END_TIME = 'coalesce(results.end_time, results.start_time + coalesce(duration_ms, 0))';

function selectRows(body: string, detail: string): string {
  return `
    SELECT results.id, kind, results.run_id AS runId, part_id AS partId, arrivals.scope_id AS scopeId, case_id AS caseId,
      own_key AS ownKey, lower(hex(results.key)) AS key, suite, lower(hex(trace_id)) AS traceId,
      lower(hex(root_span_id)) AS rootSpanId, lower(hex(parent_span_id)) AS parentSpanId,
      is_trace_per_test AS isTracePerTest, root, recorded_at AS recordedAt, results.outcome, is_flaky AS isFlaky,
      replaces IS NOT NULL AS isRevision,
      has_detail AND result_id IS NULL AS hasLostDetail, results.start_time AS startTime, duration_ms AS durationMs,
      ${END_TIME} AS endTime, results.summary, descriptions.body AS description, ${body} AS body, ${detail} AS detail
    FROM results CROSS JOIN arrivals ON arrivals.id = arrival_id CROSS JOIN descriptions ON descriptions.id = description_id
      LEFT JOIN details ON result_id = results.id`;
}

export const SELECT_RESULTS = selectRows('NULL', 'NULL');
export const SELECT_WHOLE_RESULTS = selectRows('results.body', 'details.body');

export function keyOfRow({ key, suite, ownKey }: Pick<ResultRow, 'key' | 'suite' | 'ownKey'>): string {
  return key || ledgerKeyOf(suite, unpackKey(ownKey));
}

export function recordOf(row: ResultRow): ResultRecord {
  const { id, runId, partId, caseId, startTime, endTime, root, recordedAt } = row;
  const key = keyOfRow(row);
  const traceId = row.isTracePerTest ? key : row.traceId;
  return {
    id,
    key,
    runId,
    partId,
    caseId,
    startTime,
    endTime,
    traceId,
    spanId: spanIdOf(key),
    root,
    recordedAt,
  };
}
