import { type Ci, isDefaultBranch } from '../../model/index.js';
import type { FormatOptions } from '../format.js';

/** `undefined` where the report says nothing of CI. */
export function ciOf(ci: Ci, { defaultBranch }: Pick<FormatOptions, 'defaultBranch'>): Ci | undefined {
  if (Object.values(ci).every((value: unknown) => value === undefined)) return undefined;
  const named = ci.branch?.replace(/^(refs\/heads|(refs\/remotes\/)?origin)\//, '');
  // A detached checkout gives no branch.
  const branch = named === 'HEAD' ? undefined : named;
  // A pull request is off the default branch, whatever its checkout is called.
  const isDecided = branch === undefined || ci.onDefaultBranch === false;
  return {
    ...ci,
    branch,
    onDefaultBranch: isDecided ? ci.onDefaultBranch : isDefaultBranch(branch, defaultBranch),
  };
}
