import { counted } from '../words.js';
import type { Comparison } from './comparison.js';
import { FEWEST_DECIDING, pairedTest } from './paired-test.js';
import type { ScenarioComparison } from './scenarios.js';

type ComparisonVerdict = Pick<Comparison, 'verdict' | 'summary' | 'difference'>;

const OPENINGS: Record<Comparison['verdict'], string> = {
  better: 'Head is better than base',
  worse: 'Head is worse than base',
  indistinguishable: 'Head and base are not distinguishable',
};

function pointsText(share: number): string {
  const points = Number(Math.abs(share) < 0.001 ? (share * 100).toPrecision(1) : (share * 100).toFixed(1));
  return `${points > 0 ? '+' : ''}${points}`;
}

function verdictOfCases(differences: readonly number[]): ComparisonVerdict {
  const { isSignificant, ...difference } = pairedTest(differences);
  const { value, low, high } = difference;
  const verdict = !isSignificant ? 'indistinguishable' : value > 0 ? 'better' : 'worse';
  const wins = differences.filter((each) => each > 0).length;
  const losses = differences.filter((each) => each < 0).length;
  const isTooFew = wins + losses > 0 && wins + losses < FEWEST_DECIDING;
  const summary =
    `${OPENINGS[verdict]}: ${pointsText(value)} points (95% interval ${pointsText(low)} to ${pointsText(high)}), ` +
    `with ${counted(wins, 'win')} and ${losses} ${losses === 1 ? 'loss' : 'losses'} ` +
    `in ${counted(differences.length, 'paired case')}.` +
    (isTooFew ? ` A winner needs at least ${FEWEST_DECIDING} cases that differ.` : '');
  return { verdict, summary, difference };
}

function verdictOfScenarios({ paired, broken, mended }: ScenarioComparison): ComparisonVerdict {
  const verdict = broken > 0 ? 'worse' : mended > 0 ? 'better' : 'indistinguishable';
  const summary =
    `${OPENINGS[verdict]} by the critical alerts: of ${counted(paired, 'paired scenario')}, ` +
    `${broken} gained one and ${mended} cleared.`;
  return { verdict, summary };
}

/** `differences` are those of the paired cases. A scenario that turns critical outweighs any score. */
export function verdictOf(differences: readonly number[], scenarios: ScenarioComparison): ComparisonVerdict {
  if (differences.length > 0 && scenarios.broken === 0) return verdictOfCases(differences);
  if (scenarios.paired > 0) return verdictOfScenarios(scenarios);
  return {
    verdict: 'indistinguishable',
    summary: 'Nothing can be compared: no case or scenario was judged on both sides.',
  };
}
