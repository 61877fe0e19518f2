import type { ResultNode } from './fields.js';
import type { Run } from './run.js';

interface TimedNode extends ResultNode {
  steps?: TimedNode[];
  actions?: TimedNode[];
  toolCalls?: TimedNode[];
  otherAttempts?: TimedNode[];
}

function childrenOf({ steps, actions, toolCalls }: TimedNode): TimedNode[] {
  if (steps && actions) return [...actions, ...steps];
  return steps ?? actions ?? toolCalls ?? [];
}

/** When a node ended. One with no duration lasts as long as what it holds. Needs `placeInTime` first. */
export function endOf(node: TimedNode): number {
  const start = node.startTime ?? 0;
  if (node.durationMs !== undefined) return start + node.durationMs;
  return childrenOf(node).reduce((end, child) => Math.max(end, endOf(child)), start);
}

function lengthOf(node: TimedNode): number {
  return node.durationMs ?? childrenOf(node).reduce((sum, child) => sum + lengthOf(child), 0);
}

function lengthWithRetries(node: TimedNode): number {
  return (node.otherAttempts ?? []).reduce((sum, attempt) => sum + lengthOf(attempt), lengthOf(node));
}

function earliestStart(nodes: readonly TimedNode[]): number | undefined {
  let earliest = Infinity;
  for (const node of nodes) {
    earliest = Math.min(earliest, node.startTime ?? earliestStart(childrenOf(node)) ?? Infinity);
    if (node.otherAttempts) earliest = Math.min(earliest, earliestStart(node.otherAttempts) ?? Infinity);
  }
  return earliest === Infinity ? undefined : earliest;
}

function estimate(node: TimedNode, start: number): void {
  node.startTime = start;
  node.timeEstimated = true;
}

/** Lays untimed nodes end to end. Those that do not fit in their parent must have run side by side. */
function layOut(nodes: readonly TimedNode[], parent: TimedNode): void {
  const start = parent.startTime ?? 0;
  const end = parent.durationMs === undefined ? Infinity : start + parent.durationMs;
  let cursor = start;
  for (const node of nodes) {
    if (node.startTime === undefined) {
      const length = lengthWithRetries(node);
      const slot = Math.max(start, Math.min(cursor, end - length));
      estimate(node, earliestStart(childrenOf(node)) ?? slot + length - lengthOf(node));
    }
    if (node.otherAttempts) {
      const startTime = (node.startTime ?? 0) - (lengthWithRetries(node) - lengthOf(node));
      layOut(node.otherAttempts, { startTime });
    }
    layOut(childrenOf(node), node);
    cursor = endOf(node);
  }
}

/** Gives every node a start time, marking those that are guesses. A run with none ends at `fallbackEnd`. */
export function placeInTime(run: Run, fallbackEnd: number): void {
  const tests = [...run.tests, ...(run.pendingTests ?? [])];
  const groups = run.groups ?? [];
  if (run.startTime === undefined) {
    const known = earliestStart([...groups, ...tests]);
    const length = run.durationMs ?? tests.reduce((sum, test) => sum + lengthWithRetries(test), 0);
    if (known === undefined) estimate(run, fallbackEnd - length);
    else run.startTime = known;
  }
  const members = new Map<string | undefined, TimedNode[]>(groups.map((group) => [group.name, []]));
  const ungrouped: TimedNode[] = [];
  for (const test of tests) (members.get(test.group) ?? ungrouped).push(test);
  // For the layout, a group is a step that holds its tests.
  const holders = groups.map((group) => ({ ...group, steps: members.get(group.name) }));
  layOut([...holders, ...ungrouped], run);
  for (const [index, group] of groups.entries()) {
    const holder = holders[index] ?? group;
    group.startTime = holder.startTime;
    group.timeEstimated = holder.timeEstimated;
    group.durationMs ??= endOf(holder) - (holder.startTime ?? 0);
  }
}
