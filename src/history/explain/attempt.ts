import {
  type Action,
  entryOf,
  type Outcome,
  type Step,
  type Test,
  type TreeNode,
} from '../../model/index.js';

export type Part = ({ kind: 'step'; value: Step } | { kind: 'action'; value: Action }) & {
  span: number;
  startTime: number;
};

/** The steps and actions of the attempt that gave a test its outcome. */
export interface AttemptTree {
  root: number;
  /** What a span holds, in the order in which it ran. */
  partsOf: (span: number) => Part[];
}

export function decidingAttemptOf(test: Test, nodes: readonly TreeNode[]): AttemptTree {
  const others = new Set<unknown>(test.otherAttempts);
  const children = new Map<number, Part[]>();
  let root = 0;
  for (const [span, { kind, value, parent, startTime }] of nodes.entries()) {
    if (kind === 'attempt' && !others.has(value)) root = span;
    if (kind === 'step' || kind === 'action')
      entryOf(children, parent, () => []).push({ kind, value, span, startTime } as Part);
  }
  // Actions and steps are two lists, which only their times interleave.
  for (const parts of children.values()) {
    if (parts[0]?.kind !== parts.at(-1)?.kind) parts.sort((a, b) => a.startTime - b.startTime);
  }
  return { root, partsOf: (span) => children.get(span) ?? [] };
}

/** A runner's own setup and teardown, which run whatever became of the test. */
export function isHook({ kind, value }: Part): boolean {
  return kind === 'step' && (value.type === 'hook' || value.type === 'fixture');
}

/** Playwright runs these for whichever test is first or last in a worker, and starts a new worker after each failure. */
export function mayBelongToWorker(part: Part): boolean {
  const { type, name } = part.value;
  return isHook(part) && (type === 'fixture' || /^(?:(?:before|after)All hook|Worker Cleanup)/.test(name));
}

export function isWrong(outcome: Outcome | undefined): boolean {
  return outcome !== undefined && outcome !== 'passed' && outcome !== 'skipped';
}

/** A guardrail that blocks something is doing its job. */
export function wentWrong({ value }: Part): boolean {
  return isWrong(value.outcome) && !(value.type === 'guardrail' && value.outcome === 'blocked');
}
