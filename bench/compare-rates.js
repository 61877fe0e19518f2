// How often `compare` names a winner among seeded, synthetic configurations. Run: npx tsx bench/compare-rates.js
import { DESIGNS, winnerRates } from '../test/support/seeded-cases.js';

const COMPARISONS = 10_000;
const SIZES = [10, 40, 100, 300];

for (const gain of [0, 0.1, 0.2]) {
  console.log(gain === 0 ? 'Equal: either is named' : `Head is ${gain * 100} points ahead: it is named`);
  const rows = Object.entries(DESIGNS).map(([name, design]) => {
    const cells = SIZES.map((cases) => {
      const { better, worse } = winnerRates({ ...design, cases, gain }, COMPARISONS);
      return [`${cases} cases`, `${(100 * (gain === 0 ? better + worse : better)).toFixed(1)}%`];
    });
    return [name, Object.fromEntries(cells)];
  });
  console.table(Object.fromEntries(rows));
}
