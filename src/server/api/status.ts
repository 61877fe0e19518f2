import * as z from 'zod';
import { DROP_REASONS } from '../../ledger/index.js';
import { countSchema, PROBLEM_REASONS, timeSchema } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import { listRuns, runEntrySchema } from './runs.js';

const OPEN_RUNS_LISTED = 50;
const UNREADABLE_LISTED = 500;

const folderSchema = z.object({
  path: z.string(),
  suite: z.string(),
  exists: z.boolean(),
  error: z.object({ code: z.string(), message: z.string() }).optional().describe('Why it cannot be read.'),
  filesPending: countSchema.describe('Seen, and not yet read.'),
  hasEvents: z.boolean().describe('False where only sweeps find changes.'),
});

const unreadableSchema = z.object({
  path: z.string(),
  reason: z.enum(PROBLEM_REASONS),
  message: z.string(),
  since: timeSchema.describe('When the file last changed.'),
});

const lastErrorSchema = z.object({ message: z.string(), time: timeSchema }).optional();

const metricsDestinationSchema = z.object({
  endpoint: z.string(),
  state: z.enum(['untried', 'up', 'failing']),
  lastSuccessTime: timeSchema.optional(),
  lastError: lastErrorSchema,
});

const destinationSchema = z.object({
  name: z.string(),
  protocol: z.string(),
  endpoint: z.string(),
  state: z.enum(['untried', 'up', 'unavailable', 'misconfigured', 'refusing']),
  isUp: z.boolean(),
  pending: countSchema.describe('Spans that it has yet to acknowledge.'),
  sent: countSchema,
  dropped: z.array(z.object({ reason: z.enum(DROP_REASONS), spans: countSchema })),
  lastError: lastErrorSchema,
});

export const statusSchema = z
  .object({
    version: z.string(),
    isReady: z.boolean().describe('The files found at start are recorded.'),
    storageError: z.string().optional().describe('Why results cannot be stored just now.'),
    folders: z.array(folderSchema),
    openRunCount: countSchema,
    openRuns: z.array(runEntrySchema).describe(`The newest ${OPEN_RUNS_LISTED}.`),
    unreadableCount: countSchema,
    unreadable: z.array(unreadableSchema).describe(`The ${UNREADABLE_LISTED} that changed last.`),
    destinations: z.array(destinationSchema),
    metricsDestination: metricsDestinationSchema.optional().describe('Where metrics are pushed by OTLP.'),
  })
  .meta({ id: 'Status' });

export type Status = z.infer<typeof statusSchema>;

export function readStatus(context: ServerContext): Status {
  const { unreadable, ...ingest } = context.pipeline.status();
  const open = listRuns(context, { state: 'open', limit: OPEN_RUNS_LISTED, offset: 0 });
  return {
    version: context.version,
    ...ingest,
    openRunCount: open.total,
    openRuns: open.runs,
    unreadableCount: unreadable.length,
    unreadable: unreadable.sort((a, b) => b.since - a.since).slice(0, UNREADABLE_LISTED),
    metricsDestination: context.metricsDestination?.(),
    destinations: context.destinations().map(({ dropped, ...destination }) => ({
      ...destination,
      dropped: DROP_REASONS.map((reason) => ({ reason, spans: dropped[reason] })),
    })),
  };
}
