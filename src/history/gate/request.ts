import * as z from 'zod';
import { isFailure, type Quarantine, runSchema, type Test } from '../../model/index.js';
import type { Candidate } from './baseline.js';
import { failsCriticalCheck } from './cases.js';
import { type GateRules, gateRulesSchema } from './rules.js';

/** What a request for a verdict may hold besides its `testrun` document. */
export const gateRequestSchema = z.object({
  gate: gateRulesSchema.optional().describe("Laid over the exporter's own, key by key."),
  quarantine: z
    .array(
      z.object({
        pattern: z.string(),
        reason: z.string(),
        until: z.string(),
        endsAt: z.number().describe('In epoch milliseconds.'),
        suite: z.string().optional(),
      }),
    )
    .max(1000)
    .default([])
    .describe("Added to the exporter's own."),
});

export type GateRequest = z.output<typeof gateRequestSchema>;

/** The request in a document, or else what is wrong with it. */
export function readGateRequest(document: unknown): GateRequest | { fault: string } {
  const { data, error } = gateRequestSchema.safeParse(document);
  return (
    data ?? { fault: error.issues.map(({ path, message }) => `${path.join('.')}: ${message}.`)[0] ?? '' }
  );
}

/** A plain pass is sent as its identity alone, so that a large run still fits in one request. */
function slimmed(test: Test): Test {
  if (isFailure(test.outcome) || test.flaky || failsCriticalCheck(test)) return test;
  const { key, id, caseKey, name, outcome, flaky, platform, viewport, model, configuration, agent, clip } =
    test;
  return { key, id, caseKey, name, outcome, flaky, platform, viewport, model, configuration, agent, clip };
}

export function gateRequestOf(
  candidates: readonly Candidate[],
  gate: GateRules,
  quarantine: readonly Quarantine[],
): object {
  const runs = candidates.map(({ run, suite, labels }) => ({
    suite,
    labels,
    ...z.encode(runSchema, { ...run, tests: run.tests.map(slimmed) }),
  }));
  return { testrun: 1, runs, gate, quarantine };
}
