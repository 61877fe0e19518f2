import type { Outcome } from '../../model/index.js';
import { asCount } from '../support/json.js';
import { attributeOf, childrenNamed, type XmlElement } from '../support/xml.js';

export interface Verdict {
  outcome: Outcome;
  reason?: string;
}

/** What `status` and `result` say, in lower case and without separators. Any other word leaves a pass. */
const STATED: [RegExp, Verdict][] = [
  [/^(fail(ed|ure|ing)?|notok|notpassed)$/, { outcome: 'failed' }],
  [/^(xpass|unexpectedsuccess)$/, { outcome: 'failed', reason: 'unexpected_pass' }],
  [/^time(d)?out$/, { outcome: 'failed', reason: 'timeout' }],
  [/^(error(ed)?|broken|crash(ed)?|fatal|exception|(hook|cleanup)error)$/, { outcome: 'errored' }],
  [/^(aborted|cancell?ed|interrupted|incomplete)$/, { outcome: 'incomplete', reason: 'interrupted' }],
  [/^blocked$/, { outcome: 'blocked' }],
  [/^(disabled|notrun|suppressed)$/, { outcome: 'skipped', reason: 'disabled' }],
  [/^(untested\w*|notexecuted|undefined)$/, { outcome: 'skipped', reason: 'not_run' }],
  [/^(xfail(ed)?|expectedfail(ure)?)$/, { outcome: 'skipped', reason: 'expected_failure' }],
  [/^todo$/, { outcome: 'skipped', reason: 'todo' }],
  [/^(skip(ped)?|ignored?|pending|inconclusive|excluded)$/, { outcome: 'skipped' }],
];
const RETRIES = ['flakyFailure', 'flakyError', 'rerunFailure', 'rerunError'];
const NODE_TOTAL = /^(?:fail|cancelled) [1-9]\d*$/;

function statedVerdict({ attributes: { status, result } }: XmlElement): Verdict | undefined {
  if (status === undefined && result === undefined) return undefined;
  const words = [status, result].map((word) => word?.toLowerCase().replace(/[\s_-]/g, '') ?? '');
  return STATED.find(([pattern]) => words.some((word) => pattern.test(word)))?.[1];
}

function statesFailure(element: XmlElement): boolean {
  const outcome = statedVerdict(element)?.outcome;
  return outcome === 'failed' || outcome === 'errored';
}

export function faultsOf(element: XmlElement): XmlElement[] {
  return childrenNamed(element, 'error', 'failure');
}

export function isMarkedFlaky(element: XmlElement): boolean {
  return attributeOf(element, 'flaky')?.toLowerCase() === 'true';
}

/** Every case below an element, whatever holds it. */
export function casesBelow(element: XmlElement, cases: XmlElement[] = []): XmlElement[] {
  for (const child of element.children) {
    if (child.name === 'testcase') cases.push(child);
    casesBelow(child, cases);
  }
  return cases;
}

/** Qt Test counts the lines that a test logs among its errors. */
function isQt(element: XmlElement): boolean {
  const { name = '' } = element.attributes;
  if (element.name === 'property') return name === 'QTestVersion' || name === 'QtVersion';
  return element.name === 'testcase' ? name === 'initTestCase' : element.children.some(isQt);
}

/** How many failures and errors a suite says that it has, if it says. */
export function totalOf(suite: XmlElement): number | undefined {
  const [failures, errors] = ['failures', 'errors'].map((name) => asCount(attributeOf(suite, name)));
  if (failures === undefined && errors === undefined) return undefined;
  return (failures ?? 0) + (errors && !isQt(suite) ? errors : 0);
}

function faultCount(element: XmlElement): number {
  return faultsOf(element).length || Number(statesFailure(element));
}

/** Whether a suite counts more failures than its cases show, in any attempt. */
export function countsUnseenFailure(suite: XmlElement): boolean {
  const total = totalOf(suite) || Number(statesFailure(suite));
  if (total === 0) return false;
  const seen = casesBelow(suite).map(
    (element) =>
      faultCount(element) + childrenNamed(element, ...RETRIES).length || Number(isMarkedFlaky(element)),
  );
  return total > seen.reduce((sum, count) => sum + count, 0);
}

/** Node's runner ends its report with its totals as comments. They leave out todo tests. */
export function commentsOnFailure(root: XmlElement): boolean {
  const comments = root.comments ?? [];
  const totalsAt = comments.findLastIndex((comment) => /^pass \d+$/.test(comment));
  return totalsAt >= 0 && comments.slice(totalsAt).some((comment) => NODE_TOTAL.test(comment));
}

function skipOf(element: XmlElement): Verdict | undefined {
  const [skipped] = childrenNamed(element, 'skipped');
  const stated = statedVerdict(element);
  const type = attributeOf(skipped, 'type')?.toLowerCase();
  if (type === 'pytest.xfail') return { outcome: 'skipped', reason: 'expected_failure' };
  if (type === 'todo') return { outcome: 'skipped', reason: 'todo' };
  return stated?.outcome === 'skipped' ? stated : skipped && { outcome: 'skipped' };
}

/**
 * Judges the cases of one suite. A failure beside `skipped` or `flaky="true"` may be one that the runner
 * tolerated, or a real one, as in a pytest subtest. The suite's totals count only the real ones.
 */
export function judgeOf(suite: XmlElement): (element: XmlElement) => Verdict {
  let isForgiving: boolean | undefined;
  const totalsForgive = (total: number): boolean =>
    (isForgiving ??=
      total <=
      casesBelow(suite)
        .filter((element) => !skipOf(element) && !isMarkedFlaky(element))
        .reduce((sum, element) => sum + faultCount(element), 0));
  const total = totalOf(suite);
  return (element) => {
    const [skip, stated] = [skipOf(element), statedVerdict(element)];
    if (faultCount(element) === 0) return skip ?? stated ?? { outcome: 'passed' };
    // Node counts a failing todo test in its suite's totals, and passes the run all the same.
    if (skip?.reason === 'todo') return skip;
    if (skip && total !== undefined && totalsForgive(total))
      return { outcome: 'skipped', reason: skip.reason ?? 'expected_failure' };
    if (isMarkedFlaky(element) && !statesFailure(element) && (total === undefined || totalsForgive(total)))
      return { outcome: 'passed' };
    const faults = faultsOf(element);
    if (faults.length === 0 && stated) return stated;
    const outcome = faults.some(({ name }) => name === 'error') ? 'errored' : 'failed';
    return { outcome, reason: statesFailure(element) ? stated?.reason : undefined };
  };
}

/** pytest leaves a case with no attributes but its time for the test that was running when it was stopped. */
export function isPlaceholder(element: XmlElement): boolean {
  const { name, classname } = element.attributes;
  return name === undefined && classname === undefined && faultCount(element) === 0 && !skipOf(element);
}
