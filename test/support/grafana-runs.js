/** Synthetic TestPilot runs, and the figures that follow from them, worked out without the exporter. */
import { pilotReport, pilotTest } from './testpilot.js';

const RUN_MS = 10_000;

/** A run that ended at a time. Its first tests fail, and every test uses 100 input tokens. */
export function runEnding(name, end, { tests = 4, failed = 0, reason = 'timeout' } = {}) {
  const at = end - RUN_MS;
  const list = Array.from({ length: tests }, (_, index) =>
    pilotTest(`case${index}`, {
      at,
      llmMetrics: { promptTokens: 100, completionTokens: 10 },
      ...(index < failed ? { status: 3, steps: [{}, { status: 3, failureReasonCategory: reason }] } : {}),
    }),
  );
  return { end, tests, failed, files: { [`${name}/report.json`]: pilotReport(name, list) } };
}

/** Of the runs that ended after `from` and by `to`. */
export function figuresOf(runs, from = -Infinity, to = Infinity) {
  const within = runs.filter(({ end }) => end > from && end <= to);
  const sum = (key) => within.reduce((total, run) => total + run[key], 0);
  return { runs: within.length, tests: sum('tests'), failures: sum('failed'), tokens: sum('tests') * 100 };
}

/** The same figures, as the Overview and the cost row show them under "In range" or "All recorded". */
export async function shownFigures(open, column = 'In range') {
  const { Runs: runs, Tests: tests, Failures: failures } = await open('overview').stat(column);
  return { runs, tests, failures, tokens: (await open('cache').stat('Input tokens'))[column] };
}
