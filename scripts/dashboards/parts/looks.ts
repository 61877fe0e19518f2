import {
  type DynamicConfigValue,
  MappingType,
  SpecialValueMatch,
  type Threshold,
  ThresholdsConfigBuilder,
  ThresholdsMode,
  type ValueMapping,
  type ValueMappingResult,
} from '@grafana/grafana-foundation-sdk/dashboard';
import type { TestState } from '../../../src/history/index.js';
import type { Outcome } from '../../../src/model/index.js';

export const OUTCOME_COLOURS: Record<Outcome, string> = {
  passed: 'green',
  failed: 'red',
  errored: 'dark-red',
  incomplete: 'orange',
  near: 'yellow',
  blocked: 'purple',
  skipped: '#8e8e8e',
};

export const VERDICT_COLOURS = {
  pass: OUTCOME_COLOURS.passed,
  near: OUTCOME_COLOURS.near,
  fail: OUTCOME_COLOURS.failed,
  error: OUTCOME_COLOURS.blocked,
};

export const STATE_COLOURS: Record<TestState, string> = {
  newly_broken: 'red',
  flaky: 'orange',
  failing: 'dark-red',
  fixed: 'blue',
  passing: 'green',
  unjudged: OUTCOME_COLOURS.skipped,
};

/** How a number is written and coloured. */
export interface Look {
  unit: string;
  decimals?: number;
  thresholds?: Threshold[];
  mappings?: ValueMapping[];
}

export const COUNT: Look = { unit: 'locale', decimals: 0 };
export const LARGE: Look = { unit: 'short' };
export const NUMBER: Look = { unit: 'none', decimals: 2 };
export const SHARE: Look = { unit: 'percentunit', decimals: 1 };
export const SECONDS: Look = { unit: 's' };
export const DOLLARS: Look = { unit: 'currencyUSD' };
export const METRES: Look = { unit: 'lengthm', decimals: 2 };
export const BYTES: Look = { unit: 'bytes' };
export const AGO: Look = { unit: 'dateTimeFromNow' };

/** Green from `healthy` up. Below it, orange as far as `poor` where there is one, and then red. */
export function atLeast(look: Look, healthy: number, poor?: number): Look {
  const warning = poor === undefined ? [] : [{ value: poor, color: 'orange' }];
  return {
    ...look,
    thresholds: [{ value: null, color: 'red' }, ...warning, { value: healthy, color: 'green' }],
  };
}

/** A threshold takes its colour when it is met, and the limit itself is still healthy. */
const JUST_OVER = 1e-6;

export function atMost(look: Look, limit: number, color = 'red'): Look {
  return {
    ...look,
    thresholds: [
      { value: null, color: 'green' },
      { value: limit + JUST_OVER, color },
    ],
  };
}

export const NONE_IS_GOOD = atMost(COUNT, 0);
export const NONE_IS_BEST = atMost(COUNT, 0, 'orange');

export function colouredValues(colours: Record<string, string>): ValueMapping[] {
  const results = Object.entries(colours).map(([value, color], index) => [value, { color, index }] as const);
  return [{ type: MappingType.ValueToText, options: Object.fromEntries(results) }];
}

/** For a gauge that is 1 or 0. */
export function yesOrNo(yes: string, no: string, others: Record<number, ValueMappingResult> = {}): Look {
  const options = {
    1: { text: 'Yes', color: yes, index: 0 },
    0: { text: 'No', color: no, index: 1 },
    ...others,
  };
  return { unit: 'none', mappings: [{ type: MappingType.ValueToText, options }] };
}

/** Without thresholds of its own, Grafana would turn every figure over 80 red. */
export function thresholdsOf({ thresholds }: Pick<Look, 'thresholds'>): ThresholdsConfigBuilder {
  return new ThresholdsConfigBuilder()
    .mode(ThresholdsMode.Absolute)
    .steps(thresholds ?? [{ value: null, color: 'text' }]);
}

/** For a ratio that Grafana works out, where nothing over nothing would be drawn in the worst colour. */
export function orNone(look: Look, text: string): Look {
  const options = { match: SpecialValueMatch.NullAndNan, result: { text, color: 'text' } };
  return { ...look, mappings: [{ type: MappingType.SpecialValue, options }] };
}

/** A look as the overrides of one field. */
export function propertiesOfLook(look: Look): DynamicConfigValue[] {
  return [
    { id: 'unit', value: look.unit },
    ...(look.decimals === undefined ? [] : [{ id: 'decimals', value: look.decimals }]),
    ...(look.thresholds ? [{ id: 'thresholds', value: thresholdsOf(look).build() }] : []),
    ...(look.mappings ? [{ id: 'mappings', value: look.mappings }] : []),
  ];
}
