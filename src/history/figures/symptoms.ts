/** Trouble that leaves a test's outcome as it is: a judge that gives no answer, and errors of the site under test. */
import type { RunSummary, Sighting, TestFigures } from '../../ledger/index.js';
import type { Test, TreeNode } from '../../model/index.js';

export const SITE_ERRORS = ['script_error', 'server_error', 'client_error', 'request_failed'] as const;
export type SiteError = (typeof SITE_ERRORS)[number];

/** A test counts for this many errors of one kind at most, so that one that loops does not pass for the suite. */
const MOST_ERRORS = 5;

type Symptoms = Pick<TestFigures, 'judgeAsked' | 'judgeSilent' | 'siteErrors'>;

function oneMore(known: Sighting | undefined, span: number): Sighting {
  return { count: (known?.count ?? 0) + 1, span: known?.span ?? span };
}

function isSiteError(name: string): name is SiteError {
  return (SITE_ERRORS as readonly string[]).includes(name);
}

export function symptomsOf({ outcome }: Test, nodes: readonly TreeNode[]): Symptoms {
  const found: Symptoms = {};
  // An attempt that failed is no part of the pass.
  let isOfPass = outcome === 'passed';
  for (let span = 0; span < nodes.length; span++) {
    const node = nodes[span] as TreeNode;
    if (node.kind === 'attempt') isOfPass = outcome === 'passed' && node.value.outcome === 'passed';
    if (node.kind === 'step' && node.value.judge) {
      found.judgeAsked = (found.judgeAsked ?? 0) + 1;
      if (node.value.judge.verdict === 'no_answer') found.judgeSilent = oneMore(found.judgeSilent, span);
    }
    if (!isOfPass || !node.value.events) continue;
    for (const { name, kind } of node.value.events) {
      if (!isSiteError(name) || kind === 'third_party') continue;
      found.siteErrors ??= {};
      found.siteErrors[name] = oneMore(found.siteErrors[name], span);
    }
  }
  return found;
}

export function sumSymptoms(tests: readonly TestFigures[]): Pick<RunSummary, 'judge' | 'siteErrors'> {
  const judge = { asked: 0, unanswered: 0 };
  const siteErrors: NonNullable<RunSummary['siteErrors']> = {};
  for (const figures of tests) {
    judge.asked += figures.judgeAsked ?? 0;
    judge.unanswered += figures.judgeSilent?.count ?? 0;
    for (const [event, { count }] of Object.entries(figures.siteErrors ?? {})) {
      const sum = (siteErrors[event] ??= { tests: 0, errors: 0 });
      sum.tests++;
      sum.errors += Math.min(count, MOST_ERRORS);
    }
  }
  return { judge: judge.asked > 0 ? judge : undefined, siteErrors };
}
