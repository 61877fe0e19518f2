import type { ResultNode } from './fields.js';
import { idOf } from './keys.js';
import type { Group } from './run.js';
import { allSteps } from './step.js';
import type { Test } from './test.js';

/*
 * A fingerprint tells a revised result from a copy of it. It covers figures and no text, since what redaction
 * removes depends on the file that a copy came in, and links appear late.
 */

function figuresOf({ durationMs, attributes = {} }: ResultNode): unknown[] {
  return [durationMs, Object.entries(attributes).filter(([, value]) => typeof value === 'number')];
}

function testFingerprint(test: Test): string {
  const steps = allSteps(test.steps).map((step) => [step.outcome, step.durationMs, step.cache?.result]);
  const scores = test.scores?.map(({ value }) => value);
  const tokens = test.usage?.map(({ inputTokens, outputTokens }) => [inputTokens, outputTokens]);
  return idOf(JSON.stringify([test.outcome, test.flaky, test.clip, figuresOf(test), steps, scores, tokens]));
}

function groupFingerprint(group: Group): string {
  return idOf(JSON.stringify([group.outcome, group.scenario, figuresOf(group)]));
}

export function fingerprintOf(result: Test | Group): string {
  return 'id' in result ? testFingerprint(result) : groupFingerprint(result);
}
