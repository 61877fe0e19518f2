/** A file that imports this runs twice: in short with `npm test`, and in full with `npm run test:e2e`. */
import { describe, inject, it } from 'vitest';

const IS_FULL = inject('fullTrials') ?? false;

/** For tests that take seconds however they are written, such as those of huge files or several processes. `npm test` skips them. */
export const describeTrial = describe.runIf(IS_FULL);
export const trial = it.runIf(IS_FULL);

/** How many random cases to try. `npm test` tries one in twenty. */
export const casesToTry = (count) => (IS_FULL ? count : Math.ceil(count / 20));
