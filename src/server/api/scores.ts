import * as z from 'zod';
import type { BenchmarkReport, Estimate } from '../../history/index.js';
import { benchmarkSchema, countSchema, timeSchema } from '../../model/index.js';

const estimateSchema = z
  .object({
    value: z.number(),
    low: z.number().optional().describe('With high, the 95% interval. Absent where one case cannot give it.'),
    high: z.number().optional(),
    cases: countSchema.describe('The cases behind it. The trials of one case count as one.'),
  })
  .meta({ id: 'Estimate' });

export const benchmarkScoreSchema = z
  .object({
    benchmark: benchmarkSchema.omit({ healthChecks: true }).optional(),
    model: z.string().optional(),
    configuration: z.string().optional(),
    runKey: z.string().describe('Its last full run there, which all figures but change are from.'),
    startTime: timeSchema,
    passRatio: estimateSchema.optional().describe('Absent where no case was judged.'),
    trials: countSchema.describe('The judged executions of those cases.'),
    change: estimateSchema
      .optional()
      .describe("The recent runs' pass ratio less the baseline's, over the cases that both have."),
    costPerSuccessUsd: z.number().optional().describe('The cost of all executions, over those that passed.'),
    overTrials: z.array(
      z.object({
        k: countSchema,
        anyPass: estimateSchema.describe('pass@k: the chance that any of k trials of a case passes.'),
        allPass: estimateSchema.describe('pass^k: the chance that all of them do.'),
      }),
    ),
    namedScores: z.array(z.object({ name: z.string(), ...estimateSchema.shape })),
  })
  .meta({ id: 'BenchmarkScore' });

export type BenchmarkScore = z.infer<typeof benchmarkScoreSchema>;

function estimateOf({ value, low, high, cases }: Estimate): z.infer<typeof estimateSchema> {
  return Number.isNaN(low) ? { value, cases } : { value, low, high, cases };
}

function benchmarkFieldsOf({ benchmark }: BenchmarkReport): BenchmarkScore['benchmark'] {
  if (!benchmark) return undefined;
  const { name, suite, environment, instance, readOnly } = benchmark;
  return { name, suite, environment, instance, readOnly };
}

export function benchmarkScoreOf(report: BenchmarkReport): BenchmarkScore {
  const { model, configuration, run, passRatio, trials, change, costPerSuccessUsd } = report;
  return {
    benchmark: benchmarkFieldsOf(report),
    ...{ model, configuration, trials, costPerSuccessUsd },
    runKey: run.key,
    startTime: run.startTime,
    passRatio: passRatio.cases > 0 ? estimateOf(passRatio) : undefined,
    change: change && estimateOf(change),
    overTrials: report.overTrials.map(({ k, anyPass, allPass }) => ({
      k,
      anyPass: estimateOf(anyPass),
      allPass: estimateOf(allPass),
    })),
    namedScores: report.named.map(([name, score]) => ({ name, ...estimateOf(score) })),
  };
}
