/** A sweep's clips, with the figures by which they are graded. */
import * as z from 'zod';
import { type ClipRecord, findClips } from '../../ledger/queries.js';
import { type MuteDirection, OUTCOMES, outcomeSchema } from '../../model/index.js';
import type { ServerContext } from '../context.js';
import { pageFields } from './fields.js';
import { choiceParameter, pageParameters } from './query.js';
import { runRecordOf } from './runs.js';

const reactionSchema = z.object({
  worstLagSeconds: z.number().optional(),
  neverReacted: z.boolean().optional(),
});

const clipSchema = z.object({
  key: z.string(),
  name: z.string(),
  group: z.string().optional().describe("Its scenario's name in this sweep."),
  outcome: outcomeSchema,
  trusted: z.boolean().describe("False where a fault of the rig voids its scenario's figures."),
  matchRatio: z.number().optional(),
  overMuteFrames: z.number().optional(),
  underMuteFrames: z.number().optional(),
  unmute: reactionSchema.describe('The unsafe direction: until it unmutes, the alarm is silent.'),
  mute: reactionSchema,
});

export type Clip = z.infer<typeof clipSchema>;

function lagOf({ worstLagSeconds, neverReacted }: Clip['mute']): number | undefined {
  return neverReacted ? Number.MAX_VALUE : worstLagSeconds;
}

/** Higher is worse. */
const BADNESS = {
  outcome: ({ outcome }) => OUTCOMES.indexOf(outcome),
  match: ({ matchRatio }) => matchRatio && -matchRatio,
  unmuteLag: ({ unmute }) => lagOf(unmute),
  muteLag: ({ mute }) => lagOf(mute),
  neverReacted: ({ mute, unmute }) => (unmute.neverReacted ? 2 : 0) + (mute.neverReacted ? 1 : 0),
  overMute: ({ overMuteFrames }) => overMuteFrames,
  underMute: ({ underMuteFrames }) => underMuteFrames,
  name: () => 0,
} satisfies Record<string, (clip: Clip) => number | undefined>;

export type ClipOrder = keyof typeof BADNESS;

export const clipListSchema = z
  .object({ ...pageFields, clips: z.array(clipSchema) })
  .meta({ id: 'ClipList' });

export const clipQuerySchema = z.object({
  sort: choiceParameter(Object.keys(BADNESS) as ClipOrder[]).describe('Worst first. By default the outcome.'),
  reverse: choiceParameter(['true', 'false']).describe('Clips without the figure stay last.'),
  ...pageParameters,
});

export type ClipList = z.infer<typeof clipListSchema>;

function clipOf(
  { key, outcome, name, group, attributes = {} }: ClipRecord,
  untrusted: ReadonlySet<unknown>,
): Clip {
  const figure = (field: string): number | undefined => {
    const value = attributes[`testrun.clip.${field}`];
    return typeof value === 'number' ? value : undefined;
  };
  const reaction = (direction: MuteDirection): Clip['mute'] => {
    const never = attributes[`testrun.clip.${direction}.never_reacted`];
    return {
      worstLagSeconds: figure(`${direction}.lag_max_seconds`),
      neverReacted: typeof never === 'boolean' ? never : undefined,
    };
  };
  return {
    ...{ key, name, group, outcome },
    trusted: !untrusted.has(group),
    matchRatio: figure('match_ratio'),
    overMuteFrames: figure('over_mute_frames'),
    underMuteFrames: figure('under_mute_frames'),
    unmute: reaction('unmute'),
    mute: reaction('mute'),
  };
}

export function listClips(
  context: ServerContext,
  runKey: string,
  query: z.infer<typeof clipQuerySchema>,
): ClipList {
  const { ledger } = context;
  const { sort = 'outcome', reverse, limit, offset } = query;
  const { id } = runRecordOf(context, runKey);
  const untrusted = new Set(
    ledger.groups.notableIn(id).flatMap(({ group }) => (group.scenario?.trusted === false ? group.name : [])),
  );
  const sign = reverse === 'true' ? -1 : 1;
  const nameOf = ({ group = '', name }: Clip): string => `${group}/${name}`;
  const compare = (a: Clip, b: Clip): number => {
    const [first, second] = [BADNESS[sort](a), BADNESS[sort](b)];
    if (first === undefined || second === undefined)
      return Number(first === undefined) - Number(second === undefined);
    return sign * (second - first || nameOf(a).localeCompare(nameOf(b), 'en', { numeric: true }));
  };
  const clips = findClips(ledger, id).map((record) => clipOf(record, untrusted));
  return { total: clips.length, limit, offset, clips: clips.sort(compare).slice(offset, offset + limit) };
}
