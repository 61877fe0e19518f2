import * as z from 'zod';
import {
  countSchema,
  didRun,
  entryOf,
  flattenTest,
  outcomeSchema,
  type ResultEvent,
  type Test,
  type TreeNode,
} from '../../model/index.js';
import { align } from './align.js';
import {
  type AttemptTree,
  decidingAttemptOf,
  isHook,
  isWrong,
  mayBelongToWorker,
  type Part,
  wentWrong,
} from './attempt.js';
import { decidingErrorOf } from './deciding-error.js';
import {
  type StepChange,
  stepChangesOf,
  DIFFERENCE_KINDS,
  eventKeyOf,
  isFault,
  actionNameOf,
  type StepSide,
} from './step-changes.js';

const kindSchema = z.enum(DIFFERENCE_KINDS);
const sideSchema = z.object({
  span: countSchema.describe("Its index in the test's spans."),
  outcome: outcomeSchema,
  durationMs: z.number().optional(),
});

export const alignedStepSchema = z.object({
  name: z.string(),
  depth: countSchema.describe('0 for a step of the test itself.'),
  execution: sideSchema.optional().describe('Absent where only the last pass has the step.'),
  lastPass: sideSchema.optional().describe('Absent where only the execution has the step.'),
  differences: z.array(z.object({ kind: kindSchema, note: z.string() })).describe('The most telling first.'),
  unreached: z.literal(true).optional().describe('The failure left it unrun, which is no difference.'),
  slower: z.literal(true).optional().describe('It took at least 1.5 times as long, and a second more.'),
});

export const firstDifferenceSchema = z.object({
  step: z.string(),
  kind: kindSchema,
  span: countSchema.optional().describe('In the execution. Absent for a step that was removed.'),
});

export type AlignedStep = z.infer<typeof alignedStepSchema>;
export type FirstDifference = z.infer<typeof firstDifferenceSchema>;

export interface Difference {
  steps: AlignedStep[];
  firstDifference?: FirstDifference;
}

const SLOWER_FACTOR = 1.5;
const SLOWER_BY_MS = 1000;

export function isMuchSlower(ms: number, earlierMs: number): boolean {
  return ms >= earlierMs * SLOWER_FACTOR && ms - earlierMs >= SLOWER_BY_MS;
}

/** One execution, as rows: its steps, and the actions that belong to no step. */
class Rows {
  readonly nodes: TreeNode[];
  readonly tree: AttemptTree;
  /** Only a Playwright trace records hooks. */
  readonly isTraced: boolean;
  readonly faults = new Set<string>();
  private readonly events = new Map<number, ResultEvent[]>();

  constructor(test: Test) {
    this.nodes = flattenTest(test);
    this.tree = decidingAttemptOf(test, this.nodes);
    const top = this.tree.partsOf(this.tree.root);
    this.isTraced = top.some(isHook);
    for (const part of top) this.gather(part, part.span);
    // The test's own events go to the row that was running.
    let at = 0;
    const timed = (test.events ?? []).filter(({ time }) => time !== undefined);
    for (const event of timed.sort((a, b) => (a.time ?? 0) - (b.time ?? 0))) {
      while ((top[at + 1]?.startTime ?? Infinity) <= (event.time ?? 0)) at++;
      this.note(event, top[at]?.span ?? 0);
    }
  }

  under(span: number | undefined, isDetailed: boolean): Part[] {
    if (span === undefined) return [];
    return this.tree
      .partsOf(span)
      .filter((part) =>
        part.kind === 'step' ? isDetailed || !isHook(part) : isDetailed && span === this.tree.root,
      );
  }

  /** A fault that both executions have is no news, in whichever step it happened to fall. */
  sideOf(part: Part, other: Rows, isDetailed: boolean): StepSide {
    if (!isDetailed) return { part, actions: [], events: [] };
    return {
      part,
      actions: (part.kind === 'step' ? part.value.actions : undefined) ?? [],
      events: (this.events.get(part.span) ?? []).filter((event) => !other.faults.has(eventKeyOf(event))),
    };
  }

  private gather(part: Part, row: number): void {
    for (const event of part.value.events ?? []) this.note(event, row);
    for (const child of this.tree.partsOf(part.span))
      this.gather(child, child.kind === 'step' ? child.span : row);
  }

  private note(event: ResultEvent, row: number): void {
    if (event.kind === 'third_party') return;
    entryOf(this.events, row, () => []).push(event);
    if (isFault(event)) this.faults.add(eventKeyOf(event));
  }
}

function nameOf(part: Part): string {
  return part.kind === 'step' ? part.value.name : actionNameOf(part.value);
}

function hasRun(part: Part | undefined): part is Part {
  return part !== undefined && (part.kind === 'action' || didRun(part.value));
}

function figuresOf(part: Part | undefined): AlignedStep['execution'] {
  return (
    part && { span: part.span, outcome: part.value.outcome ?? 'passed', durationMs: part.value.durationMs }
  );
}

function isSlower(now: Part | undefined, then: Part | undefined): boolean {
  if (!hasRun(now) || !hasRun(then)) return false;
  return isMuchSlower(now.value.durationMs ?? NaN, then.value.durationMs ?? NaN);
}

type StepPair = [then: Part | undefined, now: Part | undefined];

/** Puts steps that ran before those that may only have been left unrun, where neither has a partner. */
function withUnrunLast(pairs: StepPair[], end: number): StepPair[] {
  let start = end + 1;
  while (start > 0 && !(pairs[start - 1]?.[0] && pairs[start - 1]?.[1])) start--;
  const gap = pairs.slice(start, end + 1);
  return [
    ...pairs.slice(0, start),
    ...gap.filter(([, now]) => now),
    ...gap.filter(([, now]) => !now),
    ...pairs.slice(end + 1),
  ];
}

class StepAligner {
  readonly steps: AlignedStep[] = [];
  /** A trace that was kept for only one of the two adds hooks, actions and events that both had. */
  private readonly isDetailed: boolean;
  /** Retention, or the report, may have left one of the two without steps. */
  private readonly isComparable: boolean;
  /** The step where it went wrong, and those that hold it. */
  private readonly failing = new Set<number>();

  constructor(
    private readonly now: Rows,
    private readonly then: Rows,
    failingSpan: number,
  ) {
    this.isDetailed = now.isTraced === then.isTraced;
    this.isComparable = [now, then].every((rows) => rows.under(rows.tree.root, this.isDetailed).length > 0);
    for (let span = failingSpan; span > 0; span = now.nodes[span]?.parent ?? 0) this.failing.add(span);
  }

  /** Adds the rows under two spans, and returns the first difference among them. */
  walk(
    now: number | undefined,
    then: number | undefined,
    depth: number,
    isCutShort: boolean,
  ): FirstDifference | undefined {
    const parts = this.now.under(now, this.isDetailed);
    let pairs: StepPair[] = align(this.then.under(then, this.isDetailed), parts, nameOf);
    const last =
      parts.find(({ span }) => this.failing.has(span)) ??
      parts.findLast((part) => hasRun(part) && !isHook(part));
    const endOf = (): number => (last ? pairs.findIndex(([, part]) => part === last) : -1);
    if (isCutShort) pairs = withUnrunLast(pairs, endOf());
    const end = isCutShort ? endOf() : Infinity;
    let first: FirstDifference | undefined;
    for (const [at, pair] of pairs.entries()) {
      const found = this.add(pair, depth, at > end);
      first ??= found;
    }
    return first;
  }

  private add([then, now]: StepPair, depth: number, isPastEnd: boolean): FirstDifference | undefined {
    const part = now ?? then;
    if (!part) return undefined;
    const isUnreached = this.isComparable && isPastEnd && !hasRun(now);
    // A runner tidies up after a failure in ways that a pass does not need.
    const isAftermath =
      isPastEnd && now !== undefined && isHook(now) && !wentWrong(now) && this.steps.length > 0;
    const isWorkers = !(now && then) && mayBelongToWorker(part) && !wentWrong(part);
    const isQuiet = isUnreached || isAftermath || isWorkers || !this.isComparable;
    const row: AlignedStep = {
      name: part.value.name,
      depth,
      execution: figuresOf(now),
      lastPass: figuresOf(then),
      differences: isQuiet ? [] : this.changesOf(now, then),
      unreached: isUnreached || undefined,
      slower: isSlower(now, then) || undefined,
    };
    const firstChild = this.steps.push(row);
    const inner = this.walk(now?.span, then?.span, depth + 1, isUnreached || isWrong(now?.value.outcome));
    if (isQuiet) for (const child of this.steps.slice(firstChild)) child.differences = [];
    const [lead] = row.differences;
    // A step that holds the failure shares its outcome, and the step inside is the one to name.
    const own = inner ? row.differences.find(({ kind }) => kind !== 'outcome') : lead;
    if (own) return { step: row.name, kind: own.kind, span: now?.span };
    return isQuiet ? undefined : inner;
  }

  private changesOf(now: Part | undefined, then: Part | undefined): StepChange[] {
    if (!then) return hasRun(now) ? [{ kind: 'added', note: 'The last pass did not have this step.' }] : [];
    if (!now) return hasRun(then) ? [{ kind: 'removed', note: 'Only the last pass had this step.' }] : [];
    const isDetailed = this.isDetailed && hasRun(now) && hasRun(then);
    return stepChangesOf(
      this.now.sideOf(now, this.then, isDetailed),
      this.then.sideOf(then, this.now, isDetailed),
    );
  }
}

/** Aligns the deciding attempt of an execution with that of its last pass. */
export function differenceOf(execution: Test, lastPass: Test): Difference {
  const [now, then] = [new Rows(execution), new Rows(lastPass)];
  const error = decidingErrorOf(execution, now.nodes);
  const comparison = new StepAligner(now, then, error?.span ?? 0);
  const firstDifference = comparison.walk(now.tree.root, then.tree.root, 0, error !== undefined);
  return { steps: comparison.steps, firstDifference };
}
