import type { ResultEvent, Test, TreeNode } from '../../model/index.js';
import { decidingAttemptOf, isHook, type Part, wentWrong } from './attempt.js';

/** What the application's own server last answered with a 5xx, in the step that failed or the one before it. */
export function serverErrorBefore(
  test: Test,
  nodes: readonly TreeNode[],
  failingSpan: number,
): string | undefined {
  const { root, partsOf } = decidingAttemptOf(test, nodes);
  const parent = failingSpan === 0 ? root : (nodes[failingSpan]?.parent ?? root);
  const parts = partsOf(parent).filter((part) => !isHook(part));
  const at = parts.findLastIndex((part) => (failingSpan === 0 ? wentWrong(part) : part.span === failingSpan));
  const near = parts.slice(Math.max(0, at - 1), at + 1);
  const eventsOf = (part: Part): ResultEvent[] => [
    ...(part.value.events ?? []),
    ...partsOf(part.span).flatMap(eventsOf),
  ];
  const [from, to] = [near[0]?.startTime ?? Infinity, parts[at + 1]?.startTime ?? Infinity];
  const ofTest = (test.events ?? []).filter(({ time = NaN }) => time >= from && time < to);
  return [...ofTest, ...near.flatMap(eventsOf)].findLast(
    ({ name, kind }) => name === 'server_error' && kind !== 'third_party',
  )?.message;
}
