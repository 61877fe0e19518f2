import type { Ledger, ScopeLabels } from '../ledger/index.js';
import { type KeyPart, keyOf } from '../model/index.js';
import type { Submission } from './submission.js';

export function scopeLabelsOf({ run, suite, labels }: Submission): ScopeLabels {
  return {
    ...labels,
    suite,
    format: run.format,
    ref_kind: run.ci?.onDefaultBranch === false ? 'other' : 'default',
  };
}

/** The labels that the user added. */
export function customLabelsOf({ suite, format, ref_kind, ...custom }: ScopeLabels): Record<string, string> {
  return custom;
}

export function keyUnder(labels: Record<string, string>, ...parts: KeyPart[]): string {
  return keyOf(...Object.entries(labels).sort().flat(), ...parts);
}

/** Keys what belongs to one set of labels. */
export function scopedKey(submission: Submission, ...parts: KeyPart[]): string {
  return keyUnder(scopeLabelsOf(submission), ...parts);
}

/** A report's labels, and then each set that the same report may have been recorded under before they changed. */
export function labelSetsOf({ totals }: Ledger, submission: Submission): ScopeLabels[] {
  const labels = scopeLabelsOf(submission);
  return [labels, ...(totals.findScope(labels)?.formerLabels ?? [])];
}

/** What `find` gives for the first of those sets for which it gives anything. */
export function findScoped<Found>(
  ledger: Ledger,
  submission: Submission,
  parts: readonly KeyPart[],
  find: (key: string) => Found | undefined,
): Found | undefined {
  for (const labels of labelSetsOf(ledger, submission)) {
    const found = find(keyUnder(labels, ...parts));
    if (found !== undefined) return found;
  }
  return undefined;
}
