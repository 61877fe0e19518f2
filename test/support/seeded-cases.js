import { pairedTest } from '../../src/history/compare/paired-test.js';

/** Each case has a chance of passing between `from` and `to`. A trial repeats the first with the chance `stickiness`. */
export const DESIGNS = {
  '1 trial': { trials: [1, 1] },
  '8 independent trials': { trials: [8, 8] },
  '8 correlated trials': { trials: [8, 8], stickiness: 0.7 },
  '8 identical trials': { trials: [8, 8], stickiness: 1 },
  '8 trials against 1': { trials: [8, 1] },
  '8 against 1, easy cases': { trials: [8, 1], from: 0.9, to: 1 },
  '8 correlated against 1, easy': { trials: [8, 1], from: 0.9, to: 1, stickiness: 0.5 },
};

/** Park and Miller's generator. */
function seeded(seed) {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** The shares of comparisons that name each winner, and whose interval holds the true `gain` of head over base. */
export function winnerRates({ cases, trials, gain = 0, from = 0.4, to = 1, stickiness = 0 }, comparisons) {
  const random = seeded(20_261_225);
  const shareOf = (chance, count) => {
    const first = random() < chance;
    let passes = Number(first);
    for (let trial = 1; trial < count; trial++)
      passes += Number(random() < stickiness ? first : random() < chance);
    return passes / count;
  };
  const counts = { better: 0, worse: 0, covered: 0 };
  for (let round = 0; round < comparisons; round++) {
    const differences = Array.from({ length: cases }, () => {
      const chance = from + (to - from) * random();
      return shareOf(chance, trials[1]) - shareOf(chance - gain, trials[0]);
    });
    const { isSignificant, value, low, high } = pairedTest(differences);
    if (isSignificant) counts[value > 0 ? 'better' : 'worse']++;
    if (low <= gain && gain <= high) counts.covered++;
  }
  return Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, count / comparisons]));
}
