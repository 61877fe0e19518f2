import { join } from 'node:path';
import { benchmarkFiles, browserAgentFiles, conversationFiles } from './agents.js';
import { sweepFiles } from './halos.js';
import { unitTestFiles } from './junit.js';
import { checkoutFiles } from './playwright.js';
import { COMMIT_IN_PATH, DAY_MS, type DemoFile, type Round, roundOf } from './round.js';
import { storefrontFiles } from './testpilot.js';

interface Suite {
  /** It runs in one round out of this many. */
  every: number;
  filesOf: (round: Round, suite: string) => DemoFile[];
  watch?: object;
}

// The prefix keeps these apart from real suites in a Prometheus or Jaeger that holds both.
const SUITES: Record<string, Suite> = {
  'demo-storefront': {
    every: 1,
    filesOf: storefrontFiles,
    watch: { ...COMMIT_IN_PATH, model: 'agent-large', test_duration_limit: '60s' },
  },
  'demo-orders-api': { every: 1, filesOf: unitTestFiles, watch: COMMIT_IN_PATH },
  'demo-safety-2d': { every: 3, filesOf: (round, suite) => sweepFiles(round, suite, false) },
  'demo-safety-3d': { every: 3, filesOf: (round, suite) => sweepFiles(round, suite, true) },
  'demo-browser-agent': { every: 1, filesOf: browserAgentFiles },
  'demo-benchmark': { every: 2, filesOf: benchmarkFiles },
  'demo-conversations': { every: 1, filesOf: conversationFiles },
  'demo-checkout': { every: 1, filesOf: checkoutFiles },
};

export const DEMO_SUITES = Object.keys(SUITES);

/** Round 0 is the last of the history. */
export function generateRound(seed: number, index: number, time: number): DemoFile[] {
  const round = roundOf(seed, index, time);
  return Object.entries(SUITES).flatMap(([suite, { every, filesOf }]) =>
    index % every === 0 ? filesOf(round, suite) : [],
  );
}

/** A round for each of the past days, and one that ends now. The same arguments give the same bytes. */
export function generateHistory({
  seed = 1,
  now,
  days = 30,
}: {
  seed?: number;
  now: number;
  days?: number;
}): DemoFile[] {
  const indexes = Array.from({ length: days + 1 }, (_, position) => position - days);
  return indexes.flatMap((index) => generateRound(seed, index, now + index * DAY_MS));
}

/** The part of a config file that reads the files written to this folder. Its models and prices are made up. */
export function demoConfig(directory: string): { watch: object[]; prices: object } {
  return {
    watch: Object.entries(SUITES).map(([suite, { every, watch }]) => ({
      path: join(directory, suite),
      expected_interval: `${every}d`,
      ...watch,
    })),
    prices: {
      'agent-small': { input: 0.8, output: 4 },
      'agent-large': { input: 3, output: 15, cached_input: 0.3 },
    },
  };
}
