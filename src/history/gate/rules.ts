import * as z from 'zod';
import { THRESHOLDS } from '../thresholds.js';

const action = z.enum(['block', 'warn', 'allow']);
const ratio = z.number().min(0).max(1);

const actionsSchema = z.strictObject({
  new_failure: action.describe('A failure that the baseline does not explain. By default block.'),
  known_failure: action.describe('It fails in the baseline too, for the same cause. By default allow.'),
  flaky_failure: action.describe('A failure that looks like chance, or a pass on retry. By default allow.'),
  critical_check: action.describe('A critical check failed, even if that is known. By default block.'),
  promoted_case: action.describe('A promoted case failed, even if that is known. By default block.'),
  score_drop: action.describe('The score fell significantly. By default block.'),
  cut_short: action.describe('A run stopped early, or failed outside its tests. By default block.'),
  critical_scenario: action.describe('A safety scenario would raise a critical alert. By default block.'),
  untrusted_scenario: action.describe("A fault of the rig voids a scenario's results. By default block."),
});

/** Whatever is left out keeps its default. */
export const gateRulesSchema = z.strictObject({
  rules: actionsSchema.partial().optional(),
  thresholds: z
    .strictObject({
      score_drop: ratio,
      drop_z_score: z.number().min(0),
      unmute_correct: ratio,
      unmute_lag_seconds: z.number().min(0),
      few_frames: z.int().min(0),
    })
    .partial()
    .optional()
    .describe('Named as in thresholds.rules.yml, whose values are the defaults.'),
});

export type GateRules = z.infer<typeof gateRulesSchema>;
export type Actions = z.infer<typeof actionsSchema>;
export type RuleName = keyof Actions;

export const RULE_NAMES = actionsSchema.keyof().options;

const DEFAULT_ACTIONS: Actions = {
  new_failure: 'block',
  known_failure: 'allow',
  flaky_failure: 'allow',
  critical_check: 'block',
  promoted_case: 'block',
  score_drop: 'block',
  cut_short: 'block',
  critical_scenario: 'block',
  untrusted_scenario: 'block',
};

export function overlayRules(under: GateRules, over: GateRules = {}): GateRules {
  return {
    rules: { ...under.rules, ...over.rules },
    thresholds: { ...under.thresholds, ...over.thresholds },
  };
}

export function withDefaults({ rules, thresholds }: GateRules): {
  actions: Actions;
  limits: typeof THRESHOLDS;
} {
  return { actions: { ...DEFAULT_ACTIONS, ...rules }, limits: { ...THRESHOLDS, ...thresholds } };
}
