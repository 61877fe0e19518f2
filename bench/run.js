/** `npm run bench [-- NAME...]`. docs/performance.md gives the method and the targets. */
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { allure } from './allure.js';
import { dashboards } from './dashboards.js';
import { manyFolders, scrapes, visibility } from './serving.js';
import { stalls } from './stalls.js';
import { state } from './state.js';
import { junit, mainWorkload, tenfold } from './throughput.js';

const BENCHMARKS = {
  'catch-up': mainWorkload,
  tenfold,
  junit,
  allure,
  visibility,
  scrapes,
  stalls,
  folders: manyFolders,
  state,
  dashboards,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
if (process.platform !== 'linux' || names.some((name) => !(name in BENCHMARKS))) {
  console.error(`Usage, on Linux: npm run bench -- [${Object.keys(BENCHMARKS).join('] [')}]`);
  process.exit(2);
}

function report(measure, result, isMet) {
  console.log(
    `| ${measure} | ${result} | ${isMet === undefined ? 'not compared' : isMet ? 'met' : 'missed'} |`,
  );
}

console.log(`Node ${process.version} on ${cpus().length} × ${cpus()[0].model}\n`);
console.log('| Measure | Result | Target |\n| --- | --- | --- |');
for (const name of names) {
  const work = mkdtempSync(join(tmpdir(), 'testrun-bench-'));
  try {
    await BENCHMARKS[name](work, report);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
