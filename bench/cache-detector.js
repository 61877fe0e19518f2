/** `npx tsx bench/cache-detector.js [SEED]` prints the tables of docs/guides/cache-alert.md. */
import { catches, DECLINES, detector, falseAlerts, plainZTest, STEADY } from './cache-detector-trials.js';

const [RUNS, TRIALS] = [10_000, 300];
const seed = Number(process.argv[2] ?? 1);

function printRow(name, measure) {
  console.log(
    `| ${name} | ${[detector, plainZTest].map((create) => measure({ seed, create })).join(' | ')} |`,
  );
}

console.log(`| False alerts in ${RUNS} runs | The alert | A plain z-test |\n| --- | --- | --- |`);
for (const [name, suite] of Object.entries(STEADY))
  printRow(name, (options) => falseAlerts(suite, RUNS, options));

console.log(`\n| Of ${TRIALS} trials | The alert | A plain z-test |\n| --- | --- | --- |`);
for (const [name, decline] of Object.entries(DECLINES)) {
  printRow(name, (options) => {
    const trials = catches(decline, TRIALS, options);
    const share = (matches) => `${((100 * trials.filter(matches).length) / TRIALS).toFixed(1)}%`;
    const runs = name.includes('drift') ? [10, 14] : name.includes('20 points') ? [1, 2, 3] : [3];
    const caught = runs.map((limit) => `${share(({ run }) => run <= limit)} by run ${limit}`);
    return `${caught.join(', ')}; ${share(({ hasEnded }) => hasEnded)} ended unmended`;
  });
}
