import type { Scope } from '../../ledger/index.js';
import { giveWay, type SpanReference } from '../../model/index.js';
import { type LostStepGroup, lostStepGroupsOf } from '../cache/lost-step-groups.js';
import type { Quarantined } from '../quarantined.js';
import type { RunCache } from '../runs/run-cache.js';
import { LIST_LENGTH } from '../runs/run-digest.js';
import { runsInDecline } from './comparison.js';
import { type Culprit, mainCostOf, mainFailureOf } from './culprit.js';
import {
  ALERT_SIZES,
  DECLINE_KINDS,
  type DeclineKind,
  type Evidence,
  isCost,
  rounded,
  wouldAlert,
} from './evidence.js';
import { shiftOf, type LevelComparison } from './levels.js';
import type { RunMark, ReadingWindow } from './readings.js';
import { baselineRunsOf, compareHeld, compareRolling, type Held, heldPartOf, type Sizes } from './track.js';
import { currentLines, followRuns } from './tracker.js';

export interface Decline {
  kind: DeclineKind;
  benchmark?: string;
  /** Whose score it is. */
  model?: string;
  configuration?: string;
  /** Over the same cases or steps: a ratio, a test's mean milliseconds, or a run's tokens. */
  before: number;
  now: number;
  firstRun: RunMark;
  /** The worst that it has been. */
  evidence: Evidence;
  baselineRuns: number;
  /** Otherwise it is a dip of the recent runs, too small or unsure to hold, which only a lowered threshold sees. */
  isHeld: boolean;
  /** At the default thresholds. */
  alerts: boolean;
  /** It is a pass ratio or a score that fell together with the other, which alerts for both. */
  isRepeat?: true;
  culprit?: Culprit;
  /** The culprit's, or else the newest run's. */
  span: SpanReference;
}

export interface DeclinesReport {
  /** Those that alert come first. Only the default branch has any. */
  declines: Decline[];
  lostStepGroups: LostStepGroup[];
}

interface Options {
  windows: Sizes;
  labelValueLimit: number;
  idleAfterMs: number;
}

/** A dip under this share of what alerts is not reported. */
const SMALLEST_SHARE = 0.1;

function levelsOf(
  kind: DeclineKind,
  { reference, rows }: LevelComparison,
  runs: number,
): Pick<Decline, 'before' | 'now'> {
  const recent = rows.slice(0, runs);
  const { before, now, nowCount } = shiftOf(reference.level, recent);
  const scale = kind === 'tokens' ? nowCount / recent.length : 1;
  return { before: rounded(before * scale || 0), now: rounded(now * scale || 0) };
}

async function declineOf(
  cache: RunCache,
  {
    window,
    comparison,
    held,
  }: { window: ReadingWindow; comparison: LevelComparison; held: Held | undefined },
  sizes: Sizes,
  [lost]: readonly LostStepGroup[],
): Promise<Decline> {
  const [{ kind, of, runId }] = window;
  const { recent } = sizes;
  const age = held
    ? window.filter(({ run }) => run.ranAt >= held.firstRun.ranAt).length
    : runsInDecline(kind, comparison, recent);
  const evidence = held?.peak ?? comparison.evidence;
  const baselineRuns = held?.baselineRuns ?? baselineRunsOf(comparison, window, sizes);
  const culprit =
    kind === 'cache'
      ? lost?.examples[0] && { ...lost.examples[0], tests: lost.tests, step: lost.step, cause: lost.reason }
      : isCost(kind)
        ? await mainCostOf(cache, window, comparison, { age, recent })
        : await mainFailureOf(cache, window, comparison);
  const { header, trace } = cache.ledger.runs.byId(runId);
  return {
    ...{ kind, benchmark: header.benchmark?.name, model: of?.model, configuration: of?.configuration },
    ...levelsOf(kind, comparison, Math.min(age, recent)),
    ...{ evidence, baselineRuns, culprit },
    firstRun: held?.firstRun ?? (window[age - 1] ?? window[0]).run,
    isHeld: held !== undefined,
    alerts: wouldAlert(kind, evidence, baselineRuns),
    span: culprit?.span ?? { traceId: trace.traceId, spanId: trace.spanId },
  };
}

function byUrgency(a: Decline, b: Decline): number {
  return Number(b.alerts) - Number(a.alerts) || Number(b.isHeld) - Number(a.isHeld);
}

/** As declines.rules.yml decides: the score speaks where it names a model or configuration, and else the pass ratio. */
function isSaidByAnother(decline: Decline, all: readonly Decline[]): boolean {
  const isNamed = ({ model, configuration }: Decline): boolean => (model ?? configuration) !== undefined;
  const others = all.filter(
    (other) => other.benchmark === decline.benchmark && byUrgency(other, decline) <= 0,
  );
  if (decline.kind === 'pass_ratio') return others.some((other) => other.kind === 'score' && isNamed(other));
  return decline.kind === 'score' && !isNamed(decline) && others.some(({ kind }) => kind === 'pass_ratio');
}

/** Lines that take turns, such as platforms, share an alert, and the worst speaks for them. */
function worstOf(declines: readonly Decline[], limit: number): Decline[] {
  const keyOf = ({ kind, benchmark, model, configuration }: Decline): string =>
    [DECLINE_KINDS.indexOf(kind), benchmark, model, configuration].join('\0');
  const weightOf = ({ kind, evidence }: Decline): number => evidence.size / ALERT_SIZES[kind];
  const seen = new Set<string>();
  return declines
    .toSorted((a, b) => byUrgency(a, b) || weightOf(b) - weightOf(a) || (keyOf(a) < keyOf(b) ? -1 : 1))
    .filter((decline) => seen.size < seen.add(keyOf(decline)).size)
    .slice(0, limit)
    .map((decline, _, all): Decline =>
      isSaidByAnother(decline, all) ? { ...decline, alerts: false, isRepeat: true } : decline,
    )
    .sort(byUrgency);
}

/** As of `past`, or else now. Halos sweeps are judged by scenario. */
export function canDecline({ labels }: Scope): boolean {
  return labels.ref_kind === 'default' && labels.format !== 'halos';
}

export async function declinesOf(
  cache: RunCache,
  scope: Scope,
  options: Options,
  quarantined: Quarantined,
  past?: number,
): Promise<DeclinesReport> {
  const declines: Decline[] = [];
  const groups: LostStepGroup[] = [];
  if (!canDecline(scope)) return { declines, lostStepGroups: groups };
  const sizes = options.windows;
  const { history, tracks } = await followRuns(cache, scope, sizes, quarantined, past);
  const idleBefore = history.ranAtOf(0) - options.idleAfterMs;
  for (const { track, window: whole } of await currentLines(history, tracks, 0)) {
    if (!whole || whole[0].run.ranAt < idleBefore) continue;
    const window = heldPartOf(track, whole);
    const againstHeld = compareHeld(track, window, sizes);
    const comparison = againstHeld ?? compareRolling(track, window, sizes);
    if (!comparison) continue;
    const held = againstHeld && track.held;
    const lost =
      track.kind === 'cache' ? await lostStepGroupsOf(cache, window, comparison, sizes.recent, held) : [];
    groups.push(...lost);
    if (held || comparison.evidence.size >= SMALLEST_SHARE * ALERT_SIZES[track.kind])
      declines.push(await declineOf(cache, { window, comparison, held }, sizes, lost));
    await giveWay();
  }
  const steps = new Set<string>();
  return {
    declines: worstOf(declines, options.labelValueLimit + DECLINE_KINDS.length),
    lostStepGroups: groups.filter(({ step }) => steps.size < steps.add(step).size).slice(0, LIST_LENGTH),
  };
}
