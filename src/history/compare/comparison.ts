/** What `compare --json` and its route answer. */
import * as z from 'zod';
import { countSchema, outcomeSchema, timeSchema } from '../../model/index.js';
import { CRITICAL_ALERTS, scenarioHealthSchema } from '../scenario-health.js';

const interval = { value: z.number(), low: z.number(), high: z.number() };

const placeFields = {
  key: z.string(),
  startTime: timeSchema,
  branch: z.string().optional(),
  commit: z.string().optional(),
  traceId: z.string(),
  spanId: z.string(),
  traceLink: z.string().optional(),
};

const resultSchema = z
  .object({
    ...placeFields,
    name: z.string(),
    outcome: outcomeSchema,
    passes: countSchema.optional(),
    trials: countSchema.optional().describe('Those that were neither skipped nor blocked.'),
    explanation: z.string().optional(),
  })
  .meta({ id: 'ComparedResult' });

const entrySchema = z
  .object({
    name: z.string(),
    kind: z.enum(['case', 'scenario']),
    variant: z.string().optional().describe('What tells it from other cases of its name.'),
    base: resultSchema.optional(),
    head: resultSchema.optional(),
  })
  .meta({ id: 'ComparedCase' });

const sideSchema = z
  .object({
    name: z.string().optional().describe('The model, configuration or version that was chosen.'),
    runs: z.array(z.object(placeFields)).describe('Newest first.'),
    cases: countSchema,
    score: z.object(interval).optional().describe('The share of the paired cases that passed.'),
  })
  .meta({ id: 'ComparedSide' });

const changeSchema = z
  .object({
    base: z.number(),
    head: z.number(),
    ratio: z.number().optional().describe('Head over base.'),
    cases: countSchema.describe('The paired cases that have this figure on both sides.'),
  })
  .meta({ id: 'ComparedFigure' });

const scenarioSideSchema = scenarioHealthSchema
  .extend({ commit: z.string().optional(), criticalAlerts: z.array(z.enum(CRITICAL_ALERTS)) })
  .meta({ id: 'ComparedScenarioSide' });

const scenarioSchema = z.object({
  name: z.string(),
  base: scenarioSideSchema.optional(),
  head: scenarioSideSchema.optional(),
  changes: z
    .array(
      z.object({
        figure: scenarioHealthSchema.shape.figures.element.shape.name,
        base: z.number().optional(),
        head: z.number().optional(),
        health: z.enum(['lost', 'regained']).optional(),
      }),
    )
    .describe('Empty where the two cannot be compared.'),
});

export const CASE_LISTS = ['regressed', 'fixed', 'shifted', 'unjudged', 'added', 'removed'] as const;
export type CaseList = (typeof CASE_LISTS)[number];

const entries = z.array(entrySchema);

export const comparisonSchema = z
  .object({
    verdict: z.enum(['better', 'worse', 'indistinguishable']).describe('Of head, against base.'),
    summary: z.string().describe('The verdict in words.'),
    paired: countSchema.describe('Cases and scenarios that were judged on both sides.'),
    difference: z.object(interval).optional().describe("Head's score less base's, with its 95% interval."),
    base: sideSchema,
    head: sideSchema,
    regressed: entries.describe('The share of trials that pass fell by a half or more.'),
    fixed: entries.describe('It rose by a half or more.'),
    shifted: entries.describe('It moved by less.'),
    unjudged: entries.describe(
      'On both sides, but skipped, blocked, untrusted or scored differently on one.',
    ),
    added: entries,
    removed: entries,
    changes: z
      .object({
        durationMs: changeSchema,
        tokens: changeSchema,
        costUsd: changeSchema,
        costPerSuccessUsd: changeSchema,
        replayRatio: changeSchema,
      })
      .partial()
      .describe('For one trial of each paired case.'),
    scores: z.array(z.object({ name: z.string(), ...changeSchema.shape })).describe('Means of named scores.'),
    scenarios: z.array(scenarioSchema),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'Comparison' });

export type Comparison = z.infer<typeof comparisonSchema>;
export type ComparedCase = z.infer<typeof entrySchema>;
export type ComparedResult = z.infer<typeof resultSchema>;
export type ComparedSide = z.infer<typeof sideSchema>;
export type ComparedScenario = z.infer<typeof scenarioSchema>;
export type Change = z.infer<typeof changeSchema>;
export type ResultLinks = ComparedSide['runs'][number];
