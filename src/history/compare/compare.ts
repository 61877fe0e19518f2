import type { RunRecord } from '../../ledger/index.js';
import { scoreOverCases } from '../figures/intervals.js';
import { counted } from '../words.js';
import { changesOf, scoreChangesOf } from './changes.js';
import type { CaseList, ComparedCase, ComparedSide, Comparison } from './comparison.js';
import { type Pair, pairCases, plainNameOf } from './pairing.js';
import { resultLinksOf, resultOf } from './results.js';
import { compareScenarios } from './scenarios.js';
import { isWholeRun, type Side, type SideCase } from './side.js';
import { verdictOf } from './verdict.js';

/** A share of trials that moves by less than this, as from 4 of 8 to 5 of 8, has neither broken nor been fixed. */
const DECISIVE_MOVE = 0.5 - 1e-9;

const shareChangeOf = ({ base, head }: Pair): number => head.share - base.share;

function listOf(pair: Pair): CaseList | undefined {
  const difference = shareChangeOf(pair);
  if (difference === 0 || pair.base.trials + pair.head.trials === 0) return undefined;
  if (Number.isNaN(difference)) return 'unjudged';
  if (Math.abs(difference) < DECISIVE_MOVE) return 'shifted';
  return difference > 0 ? 'fixed' : 'regressed';
}

function traitsOf({
  description: { platform, viewport, model, configuration },
  run,
}: SideCase): (string | undefined)[] {
  return [run.header.benchmark?.name, platform, viewport, model, configuration];
}

/** Names a case by those of its traits that vary within its side. */
function variantNamer({ cases }: Side): (each: SideCase) => string | undefined {
  const all = cases.map(traitsOf);
  const varies = all[0]?.map((first, at) => all.some((traits) => traits[at] !== first)) ?? [];
  return (each) =>
    traitsOf(each)
      .filter((trait, at) => varies[at] && trait !== undefined && !each.description.name.includes(trait))
      .join(', ') || undefined;
}

function warningsOf(sides: Record<'base' | 'head', Side>): string[] {
  const ofRuns = Object.entries(sides).flatMap(([name, { runs, leftOut }]) => [
    leftOut > 0 && `Left out ${counted(leftOut, 'unfinished run')} of ${name}.`,
    !runs.every(isWholeRun) && `The ${name} run is unfinished, so its cases may not be a fair sample.`,
  ]);
  const settings = { benchmark: 'name', environment: 'environment', instance: 'instance' } as const;
  const ofSettings = Object.entries(settings).map(([name, field]) => {
    const valuesOf = (runs: readonly RunRecord[]): string =>
      [...new Set(runs.flatMap(({ header }) => header.benchmark?.[field] ?? []))].sort().join(', ');
    const [base, head] = [valuesOf(sides.base.runs), valuesOf(sides.head.runs)];
    return (
      base !== '' && head !== '' && base !== head && `The ${name} differs: ${base} in base, ${head} in head.`
    );
  });
  return [...ofRuns, ...ofSettings].filter((warning) => warning !== false);
}

function describeSide(
  { choice, runs, cases }: Side,
  paired: SideCase[],
  link: string | undefined,
): ComparedSide {
  const { value, low, high } = scoreOverCases(paired.map(({ share }) => share));
  return {
    name: choice?.value,
    runs: runs.map((run) => resultLinksOf({ ...run, ...run.trace }, run, link)),
    cases: cases.length,
    score: paired.length > 0 ? { value, low, high } : undefined,
  };
}

/** `link` is the template of links to the tracing UI. */
export function compareSides(base: Side, head: Side, link?: string): Comparison {
  const { pairs, added, removed } = pairCases(base, head);
  const judged = pairs.filter((pair) => !Number.isNaN(shareChangeOf(pair)));
  const scenarios = compareScenarios(base, head, link);
  const lists: Pick<Comparison, CaseList> = {
    regressed: [],
    fixed: [],
    shifted: [],
    unjudged: [],
    added: [],
    removed: [],
  };
  const variantIn = { base: variantNamer(base), head: variantNamer(head) };
  const entryOf = (pair: Partial<Pair>, named: SideCase): ComparedCase => ({
    name:
      pair.base && pair.base.description.name !== named.description.name
        ? plainNameOf(named)
        : named.description.name,
    kind: 'case',
    variant: variantIn[pair.head ? 'head' : 'base'](named),
    base: pair.base && resultOf(base, pair.base, pair.head, link),
    head: pair.head && resultOf(head, pair.head, pair.base, link),
  });
  const moveOf = (pair: Pair): number => Math.abs(shareChangeOf(pair)) || 0;
  for (const pair of pairs.toSorted((a, b) => moveOf(b) - moveOf(a))) {
    const list = listOf(pair);
    if (list) lists[list].push(entryOf(pair, pair.head));
  }
  lists.added = added.map((each) => entryOf({ head: each }, each));
  lists.removed = removed.map((each) => entryOf({ base: each }, each));
  for (const [list, entry] of scenarios.entries) lists[list].push(entry);

  const changes = changesOf(judged);
  return {
    ...verdictOf(judged.map(shareChangeOf), scenarios),
    paired: judged.length + scenarios.paired,
    base: describeSide(
      base,
      judged.map((pair) => pair.base),
      link,
    ),
    head: describeSide(
      head,
      judged.map((pair) => pair.head),
      link,
    ),
    ...lists,
    changes: { ...changes, durationMs: changes.durationMs ?? scenarios.durationMs },
    scores: scoreChangesOf(judged),
    scenarios: scenarios.scenarios,
    warnings: [...warningsOf({ base, head }), ...scenarios.warnings],
  };
}
