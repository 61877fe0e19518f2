/** What `gate --json` and its route answer. It holds no name or message of a result that was not sent. */
import * as z from 'zod';
import { countSchema } from '../../model/index.js';
import { RULE_NAMES } from './rules.js';

export const FAILURE_STATUSES = ['new', 'known', 'flaky', 'quarantined'] as const;

const failureSchema = z.object({
  name: z.string(),
  status: z.enum(FAILURE_STATUSES),
  why: z.string().describe('What decided the status.'),
  variant: z.string().optional().describe('Its platform, viewport, model and configuration.'),
  owner: z.string().optional(),
  cause: z.object({ id: z.string(), message: z.string() }).optional(),
  key: z.string().optional().describe('Names this execution in the API, once it has been pushed.'),
  traceLink: z.string().optional().describe('Its span, once it has been pushed.'),
  baselineKey: z.string().optional().describe("Names the case's newest execution on the default branch."),
  artifacts: z.array(z.object({ kind: z.string(), url: z.string() })).optional(),
});

const findingSchema = z.object({
  rule: z.enum([...RULE_NAMES, 'nothing_judged', 'unreadable']),
  action: z.enum(['block', 'warn']),
  message: z.string().describe('Holds no text from the results.'),
  subjects: z.array(z.string()).describe('The first few tests, scenarios or runs that it is about.'),
  count: countSchema.describe('How many there are in all.'),
});

export const gateAnswerSchema = z
  .object({
    verdict: z.enum(['pass', 'block']),
    reasons: z.array(z.string()).describe('Why it blocks, in words.'),
    failures: z.array(failureSchema).describe('Each case that failed, or passed only on retry.'),
    findings: z.array(findingSchema).describe('Each rule that blocks or warns.'),
    judged: z.object({ cases: countSchema, scenarios: countSchema }),
    hasBaseline: z.boolean(),
    notes: z.array(z.string()),
  })
  .meta({ id: 'GateAnswer' });

export type GateAnswer = z.infer<typeof gateAnswerSchema>;
export type GateFailure = z.infer<typeof failureSchema>;
export type FailureStatus = GateFailure['status'];
export type GateFinding = z.infer<typeof findingSchema>;

const MOST_SUBJECTS = 5;

export function gateFindingOf<Rule>(
  rule: Rule,
  message: string,
  subjects: readonly string[] = [],
): Omit<GateFinding, 'rule' | 'action'> & { rule: Rule } {
  return { rule, message, subjects: subjects.slice(0, MOST_SUBJECTS), count: subjects.length };
}

/** `quote` marks off the text that came from the results. */
export function findingText(
  { message, subjects, count }: GateFinding,
  quote = (text: string): string => text,
): string {
  const rest = count > subjects.length ? ` and ${count - subjects.length} more` : '';
  return subjects.length === 0 ? `${message}.` : `${message}: ${subjects.map(quote).join(', ')}${rest}`;
}

/** The verdict follows from the findings alone. */
export function concluded(answer: Omit<GateAnswer, 'verdict' | 'reasons'>): GateAnswer {
  const { failures, findings, judged, hasBaseline, notes } = answer;
  const reasons = findings.filter(({ action }) => action === 'block').map((finding) => findingText(finding));
  return {
    verdict: reasons.length > 0 ? 'block' : 'pass',
    reasons,
    failures,
    findings,
    judged,
    hasBaseline,
    notes,
  };
}
