import { FORMATS } from '../formats/registry.js';
import type { Run, Test } from '../model/index.js';

/** `undefined` for a format whose reports hold all of a test's attempts. */
export function attemptKeysIn({ format }: Pick<Run, 'format'>): ((test: Test) => string[]) | undefined {
  return FORMATS.find(({ name }) => name === format)?.attemptKeysOf;
}
