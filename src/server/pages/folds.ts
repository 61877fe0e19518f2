/** Which of a test's steps and actions are in view, and what is said of the rest. */
import { isFailure, type Outcome, type TreeNode } from '../../model/index.js';
import type { TestEntry } from '../api/tests.js';
import { counted, numberText } from './text.js';

/** The end of the failing step shows how it came to fail. */
const LAST_INSIDE = 6;
const LATER_FAILURES = 5;

function hasFailed({ value }: TreeNode): boolean {
  return value.outcome !== undefined && isFailure(value.outcome);
}

function addWithAncestors(chosen: Set<number>, nodes: readonly TreeNode[], index: number): void {
  for (let each = index; each > 0; each = nodes[each]?.parent ?? 0) chosen.add(each);
}

/**
 * What stays unfolded in a test that went wrong: the failing step with what holds it, the end of what it holds,
 * and steps that failed after it. `undefined` where nothing is folded.
 */
export function focusOf(
  { test, decidingError }: TestEntry,
  nodes: readonly TreeNode[],
): Set<number> | undefined {
  if (!decidingError || test.clip) return undefined;
  const { span } = decidingError;
  const after = nodes.findIndex(({ parent }, index) => index > span && parent < span);
  const end = after < 0 ? nodes.length : after;
  const indexes = [...nodes.keys()];
  const isFailed = (index: number): boolean => hasFailed(nodes[index] as TreeNode);
  const inside = indexes.slice(span + 1, end);
  const later = indexes.slice(end).filter((index) => nodes[index]?.kind === 'step' && isFailed(index));
  const focus = new Set<number>();
  for (const index of [
    span,
    ...inside.slice(-LAST_INSIDE),
    ...(span > 0 ? inside.filter(isFailed).slice(-1) : []),
    ...later.slice(0, LATER_FAILURES),
  ])
    addWithAncestors(focus, nodes, index);
  return focus;
}

/** The indexes of at most about `limit` nodes below the test: those in focus or else the failures, then the first. */
export function nodesToShow(
  nodes: readonly TreeNode[],
  focus: Set<number> | undefined,
  limit: number,
): number[] {
  const chosen = new Set(focus);
  for (const [index, node] of nodes.entries())
    if (!focus && chosen.size < limit && hasFailed(node)) addWithAncestors(chosen, nodes, index);
  for (let index = 1; index < nodes.length && chosen.size < limit; index++) chosen.add(index);
  return [...chosen].sort((a, b) => a - b);
}

/** Such as "44 steps: 40 passed, 4 failed". It counts the outermost kind of node among them. */
export function foldText(nodes: readonly TreeNode[]): string {
  const kind = (['attempt', 'step', 'action'] as const).find((each) =>
    nodes.some((node) => node.kind === each),
  );
  const own = nodes.filter((node) => node.kind === (kind ?? 'tool_call'));
  const counts = new Map<Outcome, number>();
  for (const { value } of own)
    if (value.outcome) counts.set(value.outcome, (counts.get(value.outcome) ?? 0) + 1);
  const noun = kind === 'attempt' ? 'other attempt' : (kind ?? 'tool call');
  const parts = [...counts].map(([outcome, count]) => `${numberText(count)} ${outcome}`);
  const errors = kind === 'step' ? nodes.filter((node) => node.kind !== kind && hasFailed(node)).length : 0;
  if (errors > 0) parts.push(`with ${counted(errors, 'failed action')}`);
  return `${counted(own.length, noun)}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}`;
}
