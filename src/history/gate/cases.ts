import type { Ledger } from '../../ledger/index.js';
import {
  allSteps,
  artifactLinkOf,
  caseKeyOf,
  entryOf,
  failsTest,
  giveWay,
  isFailure,
  isJudged,
  type Quarantine,
  quarantineOf,
  type Run,
  type Test,
  traceLinkOf,
} from '../../model/index.js';
import { causeOf } from '../explain/cause.js';
import type { GateFailure } from './answer.js';
import { type Baseline, type Candidate, failureKindOf, type Past } from './baseline.js';
import { statusOf } from './status.js';

export interface CaseSettings {
  quarantine: readonly Quarantine[];
  now: number;
  /** Set where results have pages and spans to link to. */
  links?: { ledger: Ledger; traceLink?: string };
}

/** A case with its trials in the run that is judged. */
export interface GatedCase {
  test: Test;
  /** The share of its trials that passed. */
  share: number;
  failure?: GateFailure;
  failsCriticalCheck: boolean;
  isFailedPromotion: boolean;
}

const MOST_ARTIFACTS = 3;

export function failsCriticalCheck(test: Test): boolean {
  return [test, ...allSteps(test.steps)].some(({ checks }) =>
    checks?.some((check) => check.priority === 'critical' && failsTest(check)),
  );
}

/** Clips count through their scenario. A group that fails by itself, as in a hook, stands as a test of its own. */
function judgedTestsOf({ tests, groups = [] }: Run): Test[] {
  const scenarios = new Set(groups.flatMap(({ scenario }) => scenario?.name ?? []));
  const failedGroups = groups.flatMap(({ scenario, outcome, ...group }): Test[] =>
    !scenario && outcome && isFailure(outcome)
      ? [{ ...group, id: `group ${group.name}`, outcome, flaky: false }]
      : [],
  );
  return [
    ...tests.filter(({ clip, outcome }) => isJudged(outcome) && !(clip && scenarios.has(clip.scenario))),
    ...failedGroups,
  ];
}

function linksOf(
  test: Test,
  past: Past | undefined,
  baseline: Baseline | undefined,
  { links }: CaseSettings,
): Partial<GateFailure> {
  const artifacts = (test.artifacts ?? []).flatMap((artifact) => {
    const url = artifact.url && artifactLinkOf(artifact);
    return url ? { kind: artifact.kind, url } : [];
  });
  const [own, before] = [
    baseline?.recordIdOf(test),
    past?.verdicts[0]?.failureId ?? past?.verdicts[0]?.passId,
  ].map((id) => (id === undefined ? undefined : links?.ledger.tests.byId(id)));
  return {
    key: own?.key,
    traceLink: own && traceLinkOf(links?.traceLink, own),
    baselineKey: before?.key,
    artifacts: artifacts.length > 0 ? artifacts.slice(0, MOST_ARTIFACTS) : undefined,
  };
}

function gateCase(
  trials: readonly Test[],
  { run, suite }: Candidate,
  baseline: Baseline | undefined,
  settings: CaseSettings,
): GatedCase {
  const [first] = trials as [Test];
  const failed = trials.filter(({ outcome }) => isFailure(outcome));
  const isCritical = trials.some(failsCriticalCheck);
  const shown = failed[0] ?? trials.find(({ flaky }) => flaky);
  const held =
    (shown ?? isCritical) ? quarantineOf(settings.quarantine, suite, first, settings.now) : undefined;
  const gated = {
    test: first,
    share: 1 - failed.length / trials.length,
    failsCriticalCheck: isCritical && !held,
    isFailedPromotion: failed.some(({ regression }) => regression) && !held,
  };
  if (!shown) return gated;
  const past = baseline?.pastOf(first);
  const causes = failed.map((test) => causeOf(test, run.format));
  const failureKinds = failed.map(({ outcome }, at) => failureKindOf(outcome, causes[at]));
  const status = held
    ? ({ status: 'quarantined', why: `until ${held.until}: ${held.reason}` } as const)
    : failed.length === 0
      ? ({ status: 'flaky', why: 'passed on retry' } as const)
      : statusOf({ count: trials.length, failureKinds }, past);
  const { name, platform, viewport, model, configuration, owner } = first;
  const traits = [platform, viewport, model, configuration].filter((trait) => trait && !name.includes(trait));
  const variant = traits.join(', ') || undefined;
  const links = linksOf(shown, past, baseline, settings);
  return { ...gated, failure: { name, ...status, variant, owner, cause: causes[0], ...links } };
}

export async function gateCases(
  candidate: Candidate,
  baseline: Baseline | undefined,
  settings: CaseSettings,
): Promise<GatedCase[]> {
  const trialsByCase = new Map<string, Test[]>();
  for (const test of judgedTestsOf(candidate.run)) {
    // Two versions of an agent may differ for good, so they are no trials of one test.
    entryOf(trialsByCase, `${caseKeyOf(test)} ${test.agent?.version ?? ''}`, () => []).push(test);
    await giveWay();
  }
  const cases: GatedCase[] = [];
  for (const trials of trialsByCase.values()) {
    cases.push(gateCase(trials, candidate, baseline, settings));
    await giveWay();
  }
  return cases;
}
